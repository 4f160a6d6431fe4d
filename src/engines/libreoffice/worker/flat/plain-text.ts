import { type Document, type Element, Text } from "domhandler";
import { append, appendChild, prepend, textContent } from "domutils";
import { ConvertdError } from "../../../../core/errors";
import { ancestor, childElements, descendant, descendants, nodesOf, replaceWith } from "../../../../readers/xml-tree";
import type { WorkerJob } from "../../../../system/own-workers";
import { pageMargins } from "./styles";

// LibreOffice writes each paragraph of a table on a line of its own. These private characters end the paragraphs after
// which the row goes on, and the lines are joined afterwards. The paragraphs stay apart so that lists keep their numbers.
const NEXT_CELL = "\u{10FFF0}";
const SAME_CELL = "\u{10FFF1}";

function paragraphsOf(parent: Element): Element[] {
  return childElements(parent).flatMap((child) =>
    child.name === "text:p" || child.name === "text:h" ? [child] : paragraphsOf(child),
  );
}

/** Marks the row's paragraphs, and returns its content. */
function markRow(row: Element): Element[] {
  const cells = childElements(row);
  const cellEnd = ancestor(row, "table:table-cell") ? SAME_CELL : NEXT_CELL;
  for (const cell of cells) {
    if (paragraphsOf(cell).length === 0) for (const node of nodesOf("<text:p/>")) appendChild(cell, node);
    for (const space of descendants(cell, "text:line-break", "text:tab")) replaceWith(space, [new Text(" ")]);
    const paragraphs = paragraphsOf(cell);
    for (const paragraph of paragraphs) {
      const endsCell = paragraph === paragraphs.at(-1);
      if (!endsCell || cell !== cells.at(-1)) appendChild(paragraph, new Text(endsCell ? cellEnd : SAME_CELL));
    }
  }
  return cells.flatMap(childElements);
}

/** Returns whether the document has tables. */
export function markTableRows(document: Document): boolean {
  const tables = descendants(document, "table:table").filter((table) => !ancestor(table, "draw:frame"));
  // A table inside a cell comes first, and becomes part of that cell's line.
  for (const table of tables.toReversed()) {
    const rows = descendants(table, "table:table-row").filter((row) => ancestor(row, "table:table") === table);
    replaceWith(table, rows.flatMap(markRow));
  }
  return tables.length > 0;
}

/** Plain text cannot raise a note's mark, so "5" with note 1 would read as "51". Returns whether there are notes. */
export function bracketNoteMarks(document: Document): boolean {
  const notes = descendants(document, "text:note");
  for (const note of notes) {
    prepend(note, new Text("["));
    append(note, new Text("]"));
  }
  return notes.length > 0;
}

/** Each distinct header or footer, but for those that hold only page numbers. */
function distinctMargins(document: Document, kind: "header" | "footer"): Element[] {
  const byText = new Map<string, Element>();
  for (const margin of pageMargins(document, kind)) {
    const numbers = textContent(descendants(margin, "text:page-number", "text:page-count"));
    const text = textContent(margin).replace(/\s+/g, "");
    if (text.replace(/\p{P}/gu, "").length > numbers.length)
      byText.set(numbers ? text.replace(/\d/g, "") : text, margin);
  }
  return [...byText.values()].flatMap(childElements);
}

/** Puts the headers before the text and the footers after it. Returns whether there were any. */
export function moveMarginsIntoBody(document: Document): boolean {
  const body = descendant(document, "office:text");
  const start = body && childElements(body).find(({ name }) => !/-decls$|^office:forms$|tracked-changes$/.test(name));
  if (!body || !start) return false;
  const headers = distinctMargins(document, "header");
  const footers = distinctMargins(document, "footer");
  for (const header of headers) prepend(start, header);
  for (const footer of footers) appendChild(body, footer);
  return headers.length + footers.length > 0;
}

/** Joins the lines of each table row, and adds the notes. */
export async function finishPlainText({ input, output }: WorkerJob, { notes }: { notes: string[] }): Promise<void> {
  // Decoding drops the byte order mark.
  const text = new TextDecoder()
    .decode(await Bun.file(input).bytes())
    .replace(new RegExp(`[${NEXT_CELL}${SAME_CELL}]+\n? *`, "gu"), (end) => (end.includes(NEXT_CELL) ? "\t" : " "));
  if (!text.trim()) throw new ConvertdError("nothing_to_convert", "This document has no text outside its pictures.");
  await Bun.write(output, notes.length > 0 ? `${text}\n${notes.join("\n")}\n` : text);
}

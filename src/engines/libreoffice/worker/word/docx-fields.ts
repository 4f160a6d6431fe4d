import { type Document, type Element, isTag } from "domhandler";
import { append, findAll, prepend, removeElement, textContent } from "domutils";
import { ancestor, descendant, descendants, nodesOf, replaceWith } from "../../../../readers/xml-tree";
import { type FieldContext, needsStoredResult, parseInstruction } from "./stored-results";

/** A field that is written as marks among the runs: begin, its code, separate, its result, end. */
export type Field = {
  instruction: string;
  begin: Element;
  /** What the runs hold between `begin` and `separate`, nested fields included. */
  code: Element[];
  separate?: Element;
  result: string;
  end: Element;
};

/** Word nests no deeper than 20. */
const MAX_DEPTH = 64;

function isRunContent({ name, parent }: Element): boolean {
  return name === "w:fldSimple" || (name !== "w:rPr" && parent !== null && isTag(parent) && parent.name === "w:r");
}

/** The complete fields of a part. A nested field comes before the one that holds it. */
export function fieldsOf(part: Document): Field[] {
  const fields: Field[] = [];
  const open: Omit<Field, "end">[] = [];
  for (const element of findAll(isRunContent, part.children)) {
    const mark = element.attribs["w:fldCharType"];
    const innermost = open.at(-1);
    if (mark === "separate" && innermost) innermost.separate = element;
    if (mark === "end" && innermost) {
      fields.push({ ...innermost, end: element });
      open.pop();
    }
    if (element.name === "w:instrText" && innermost && !innermost.separate) {
      innermost.instruction += textContent(element);
    }
    for (const field of open) {
      if (!field.separate) field.code.push(element);
      else if (element.name === "w:t") field.result += textContent(element);
    }
    if (mark === "begin") open.push({ instruction: "", begin: element, code: [], result: "" });
    if (open.length > MAX_DEPTH) break;
  }
  return fields;
}

/** Leaves only the field's result. */
export function unwrapField({ begin, code, separate, end }: Field): void {
  // The branches of an IF can be whole paragraphs, which would stay behind as blank lines.
  const paragraphs = new Set(code.map((element) => ancestor(element, "w:p")));
  for (const mark of [begin, separate ?? end]) paragraphs.delete(ancestor(mark, "w:p"));
  for (const element of [begin, ...code, separate, end, ...paragraphs]) if (element) removeElement(element);
}

export type FieldRepair = FieldContext & {
  /** Gives the text that stands for a bookmark's page number until the pages are laid out. */
  pageMarker(bookmark: string): string;
};

function markerIfUnfilled(instruction: string, result: string, repair: FieldRepair): string | undefined {
  const { kind, argument } = parseInstruction(instruction);
  const isUnfilled = kind === "PAGEREF" && !/[\p{L}1-9]/u.test(result) && repair.bookmarks.has(argument.toLowerCase());
  return isUnfilled ? `<w:t>${repair.pageMarker(argument)}</w:t>` : undefined;
}

/** Removes a stand-in such as "0" or "#" from a field whose marks lie in one paragraph. */
function removeResult({ separate, end }: Field): void {
  const paragraph = ancestor(end, "w:p");
  if (!separate || !paragraph) return;
  const content = findAll(isRunContent, paragraph.children);
  for (const element of content.slice(content.indexOf(separate) + 1, content.indexOf(end))) removeElement(element);
}

function repairMarkedField(field: Field, repair: FieldRepair): boolean {
  const marker = markerIfUnfilled(field.instruction, field.result, repair);
  if (marker) {
    removeResult(field);
    for (const node of nodesOf(marker)) prepend(field.end, node);
  } else if (!field.separate || !needsStoredResult(field.instruction, repair)) return false;
  unwrapField(field);
  return true;
}

function repairSimpleField(field: Element, repair: FieldRepair): boolean {
  const instruction = field.attribs["w:instr"] ?? "";
  const marker = markerIfUnfilled(instruction, textContent(field), repair);
  if (marker) replaceWith(field, nodesOf(`<w:r>${marker}</w:r>`));
  else if (descendant(field, "w:r") && needsStoredResult(instruction, repair)) replaceWith(field, field.children);
  else return false;
  return true;
}

/** LibreOffice makes a contents list only of a field that has a result, and of marks in runs of their own. */
function openEmptyContents(part: Document, fields: Field[]): boolean {
  const isEmptyContents = (instruction: string, result: string): boolean =>
    parseInstruction(instruction).kind === "TOC" && !result.trim();
  const runsFor = (instruction: string): string =>
    [
      '<w:fldChar w:fldCharType="begin"/>',
      `<w:instrText xml:space="preserve">${Bun.escapeHTML(instruction)}</w:instrText>`,
      '<w:fldChar w:fldCharType="separate"/>',
      '<w:t xml:space="preserve"> </w:t>',
      '<w:fldChar w:fldCharType="end"/>',
    ]
      .map((content) => `<w:r>${content}</w:r>`)
      .join("");

  let changed = false;
  for (const field of fields) {
    const run = ancestor(field.begin, "w:r");
    if (!run || !isEmptyContents(field.instruction, field.result)) continue;
    unwrapField(field);
    for (const node of nodesOf(runsFor(field.instruction)).reverse()) append(run, node);
    changed = true;
  }
  for (const field of descendants(part, "w:fldSimple")) {
    const instruction = field.attribs["w:instr"] ?? "";
    if (!isEmptyContents(instruction, textContent(field))) continue;
    replaceWith(field, nodesOf(runsFor(instruction)));
    changed = true;
  }
  return changed;
}

/** Rewrites the fields that LibreOffice would show wrongly or not at all. Returns whether there were any. */
export function repairFields(part: Document, repair: FieldRepair): boolean {
  const fields = fieldsOf(part);
  const changes = [
    openEmptyContents(part, fields),
    ...fields.map((field) => repairMarkedField(field, repair)),
    ...descendants(part, "w:fldSimple").map((field) => repairSimpleField(field, repair)),
  ];
  return changes.includes(true);
}

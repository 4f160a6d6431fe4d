import { type Document, type Element, Text } from "domhandler";
import { textContent } from "domutils";
import type { FormatId } from "../../../../catalog/formats";
import { mathMlAsText } from "../../../../readers/equations";
import { ancestor, descendants, parseXml, replaceWith, writeXml } from "../../../../readers/xml-tree";
import type { WorkerJob } from "../../../../system/own-workers";
import { alignRightToLeft } from "./direction";
import { removeHidden, removeHiddenParts } from "./hidden";
import { bracketNoteMarks, markTableRows, moveMarginsIntoBody } from "./plain-text";
import { stylesOf } from "./styles";

export type Adaptation = { target: FormatId; change: "direction" | "reflow" | "hiding" };

function writeEquationsAsText(job: WorkerJob, document: Document, target: FormatId): boolean {
  const equations = descendants(document, "math", "math:math");
  for (const equation of equations) {
    const frame = ancestor(equation, "draw:frame");
    if (frame) replaceWith(frame, [new Text(mathMlAsText(equation))]);
  }
  if (equations.length === 0) return false;
  job.warn("layout_approximate", `In ${target}, equations are written as text on one line: ${equations.length}.`);
  return true;
}

/** What a legacy check box or drop-down list shows. Other fields hold their value as text already. */
function choiceIn(field: Element): string | undefined {
  const values = (name: string): (string | undefined)[] =>
    descendants(field, "field:param")
      .filter(({ attribs }) => attribs["field:name"] === name)
      .map(({ attribs }) => attribs["field:value"]);
  const type = field.attribs["field:type"] ?? "";
  if (type.endsWith(".FORMCHECKBOX")) return values("Checkbox_Checked")[0] === "true" ? "☒" : "☐";
  if (!type.endsWith(".FORMDROPDOWN")) return undefined;
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0] ?? 0)];
}

function writeChoicesAsText(document: Document): boolean {
  let changed = false;
  for (const field of descendants(document, "field:fieldmark")) {
    const choice = choiceIn(field);
    if (choice === undefined) continue;
    replaceWith(field, [new Text(choice)]);
    changed = true;
  }
  return changed;
}

/** Ruby is a reading aid that is set above a word. It follows the word in brackets, as it does in Japanese plain text. */
function writeRubyAsText(document: Document): boolean {
  const rubies = descendants(document, "text:ruby");
  for (const ruby of rubies) {
    const base = descendants(ruby, "text:ruby-base").flatMap(({ children }) => children);
    const aid = textContent(descendants(ruby, "text:ruby-text"));
    replaceWith(ruby, aid ? [...base, new Text(`(${aid})`)] : base);
  }
  return rubies.length > 0;
}

function warnOfComments(job: WorkerJob, document: Document): void {
  const comments = descendants(document, "office:annotation").length;
  if (comments > 0) job.warn("comments_dropped", `The document's comments are left out: ${comments}.`);
}

/** LibreOffice's txt, html and epub filters show hidden text, and lose equations or make pictures of them. */
function reflow(job: WorkerJob, document: Document, target: FormatId): boolean {
  const changes = [
    removeHidden(document, stylesOf(document)),
    writeEquationsAsText(job, document, target),
    writeChoicesAsText(document),
    writeRubyAsText(document),
  ];
  if (target === "txt") {
    changes.push(bracketNoteMarks(document), moveMarginsIntoBody(document), markTableRows(document));
    warnOfComments(job, document);
  }
  return changes.includes(true);
}

/** Takes flat ODF. If it needs a change, the output folder gets a copy named "adapted", and the result is true. */
export async function adaptText(job: WorkerJob, { target, change }: Adaptation): Promise<boolean> {
  const document = parseXml(await Bun.file(job.input).text());
  const changes = {
    direction: () => alignRightToLeft(document),
    reflow: () => reflow(job, document, target),
    hiding: () => removeHiddenParts(document),
  };
  const changed = changes[change]();
  if (changed) await Bun.write(`${job.outputFolder}/adapted`, writeXml(document));
  return changed;
}

import { type Document, Text } from "domhandler";
import type { FormatId } from "../../../../catalog/formats";
import type { WorkerJob } from "../../../../system/own-workers";
import { mathMlAsText } from "../equations";
import { ancestor, descendants, parseXml, replaceWith, writeXml } from "../xml-tree";
import { alignRightToLeft } from "./direction";
import { removeHidden } from "./hidden";
import { markTableRows, moveMarginsIntoBody } from "./plain-text";
import { stylesOf } from "./styles";

export type Adaptation = { target: FormatId; change: "direction" | "reflow" };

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

/** LibreOffice's txt, html and epub filters show hidden text, and lose equations or make pictures of them. */
function reflow(job: WorkerJob, document: Document, target: FormatId): boolean {
  const changes = [removeHidden(document, stylesOf(document)), writeEquationsAsText(job, document, target)];
  if (target === "txt") changes.push(moveMarginsIntoBody(document), markTableRows(document));
  return changes.includes(true);
}

/** Takes flat ODF. If it needs a change, the output folder gets a copy named "adapted", and the result is true. */
export async function adaptText(job: WorkerJob, { target, change }: Adaptation): Promise<boolean> {
  const document = parseXml(await Bun.file(job.input).text());
  const changed = change === "direction" ? alignRightToLeft(document) : reflow(job, document, target);
  if (changed) await Bun.write(`${job.outputFolder}/adapted`, writeXml(document));
  return changed;
}

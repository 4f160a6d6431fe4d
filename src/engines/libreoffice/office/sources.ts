import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import type { FormatId } from "../../../catalog/formats";
import { ConvertdError } from "../../../core/errors";
import type { Kit } from "../kit";
import { findDamage, isOle } from "./damage";
import { hasPictureField } from "./marks";
import type { DocumentKind, Loadable } from "./open";

/** Left to choose a filter itself, LibreOffice would convert a damaged file as plain text. */
const IMPORT_FILTERS: Partial<Record<FormatId, [DocumentKind, string]>> = {
  docx: ["text", "MS Word 2007 XML"],
  doc: ["text", "MS Word 97"],
  odt: ["text", "writer8"],
  rtf: ["text", "Rich Text Format"],
  xlsx: ["sheet", "Calc MS Excel 2007 XML"],
  xls: ["sheet", "MS Excel 97"],
  ods: ["sheet", "calc8"],
  pptx: ["slides", "Impress MS PowerPoint 2007 XML"],
  ppt: ["slides", "MS PowerPoint 97"],
  odp: ["slides", "impress8"],
};

/** Checks an Office file, and says how to load it. */
export async function officeSource(kit: Kit, task: Task): Promise<Loadable> {
  const [kind, filter] = IMPORT_FILTERS[task.source] ?? [];
  if (!kind || !filter) throw new ConvertdError("unsupported_input", `LibreOffice does not read ${task.source}.`);
  const damage = await findDamage(task.input, task.source);
  if (damage) throw new ConvertdError("corrupt_input", `This ${task.source} file ${damage}.`);
  if (
    kind !== "text" &&
    !(await isOle(task.input)) &&
    (await kit.runStep("hasBrokenXml", task, { input: task.input }, null))
  ) {
    throw new ConvertdError(
      "corrupt_input",
      `The ${kind === "sheet" ? "sheets" : "slides"} in this ${task.source} file are damaged or cut off.`,
    );
  }
  let path = task.input;
  if (task.source === "rtf" && (await hasPictureField(path))) {
    path = join(task.workDir, "unlinked.rtf");
    await kit.runStep("unlinkRtfPictures", task, { input: task.input, output: path }, null);
  } else if (task.source === "ods" || task.source === "odp") {
    path = join(task.workDir, `unlinked.${task.source}`);
    await kit.runStep("unlinkOdfPictures", task, { input: task.input, output: path }, null);
  }
  const olderFilter = task.source === "doc" ? "MS Word 95" : undefined;
  return { path, extension: task.source, kind, filter, olderFilter };
}

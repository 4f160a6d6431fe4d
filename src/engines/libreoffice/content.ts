import { ConvertdError } from "../../core/errors";
import { count, hasShapes, isBlankText } from "./blank";
import type { ExportTask, Office, OpenDocument } from "./document";
import type { CheckedFile } from "./open";
import { indexed, properties } from "./uno";

async function checkSlides(task: ExportTask, { uno, document }: OpenDocument): Promise<void> {
  let shown = 0;
  let hidden = 0;
  for await (const slide of indexed(uno, await uno.call(document, "getDrawPages"))) {
    if (task.options.hidden_slides || (await uno.get<boolean>(slide, "Visible"))) shown++;
    else hidden++;
  }
  if (shown === 0) throw new ConvertdError("nothing_to_convert", "This presentation has no slide that is not hidden.");
  if (hidden > 0 && !task.options.onePage)
    task.warn("pages_dropped", `Hidden slides are left out: ${hidden} of ${shown + hidden}.`);
}

/** Refuses a document whose result would be empty, and warns of what the target cannot hold. */
export async function checkContent(task: ExportTask, open: OpenDocument): Promise<void> {
  const format = task.target;
  if (open.kind === "slides" && format === "pdf") await checkSlides(task, open);
  if (task.options.allow_blank) return;
  if (open.kind === "drawing" && !(await hasShapes(open))) {
    throw new ConvertdError("nothing_to_convert", "Nothing is drawn on this drawing's pages.");
  }
  if (open.kind === "text" && (format === "pdf" || format === "epub") && (await isBlankText(open))) {
    throw new ConvertdError("nothing_to_convert", "This document has no text and no pictures.");
  }
  if (format === "txt" && (await count(open, "DrawPage")) > 0) {
    task.warn("images_dropped", "Plain text cannot hold this document's pictures, shapes and text boxes.");
  }
  if (format === "epub" && (await count(open, "DrawPage")) > (await count(open, "GraphicObjects"))) {
    task.warn("images_dropped", "This document's shapes and text boxes may be missing from the epub.");
  }
}

/** For targets that cannot mark a change, and would show deleted text as if it still stood. */
export async function acceptChanges(task: ExportTask, { uno, document }: OpenDocument): Promise<void> {
  if (!(await uno.call<boolean>(await uno.call(document, "getRedlines"), "hasElements"))) return;
  const dispatcher = await uno.call(uno.serviceManager, "createInstance", "com.sun.star.frame.DispatchHelper");
  const frame = await uno.call(await uno.call(document, "getCurrentController"), "getFrame");
  await uno.call(dispatcher, "executeDispatch", frame, ".uno:AcceptAllTrackedChanges", "", 0, properties({}));
  task.warn("changes_accepted", "The result shows the text with all tracked changes accepted.");
}

export function warnOfLostEquations(office: Office, task: ExportTask, file: CheckedFile): void {
  if (!file.hasEquations || office.hasMath) return;
  task.warn("features_dropped", "The document's equations may be missing. Install libreoffice-math on the server.");
}

/** Compares the number of form fields in the saved result with that in the input. */
export async function warnOfLostFormFields(office: Office, task: ExportTask, file: CheckedFile): Promise<void> {
  if (file.formFields === 0) return;
  const kept = await office.inSandbox("formFieldsIn", task, { input: task.output }, { format: task.target });
  if (kept >= file.formFields) return;
  const lost = `${file.formFields - kept} of ${file.formFields}`;
  task.warn("features_dropped", `Form fields that can no longer be filled in, in the ${task.target} result: ${lost}.`);
}

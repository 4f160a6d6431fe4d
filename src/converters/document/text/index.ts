import type { Task } from "../../../catalog/task";
import type { Kit } from "../kit";
import type { Loadable, OpenDocument } from "../office/open";
import { storeAs } from "../office/save";

export async function textSource(_kit: Kit, task: Task): Promise<Loadable> {
  return { path: task.input, extension: "txt", kind: "text", filter: "Text (encoded)", filterOptions: "UTF8" };
}

export function saveHtml(_kit: Kit, _task: Task, open: OpenDocument, destination: string): Promise<void> {
  return storeAs(open, { FilterName: open.kind === "sheet" ? "HTML (StarCalc)" : "HTML (StarWriter)" }, destination);
}

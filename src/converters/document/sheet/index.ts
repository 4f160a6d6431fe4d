import type { FormatId } from "../../../catalog/formats";
import type { Task } from "../../../catalog/task";
import type { Kit } from "../kit";
import { withDocument } from "../office/open";
import { saveDocument } from "../office/save";
import { officeSource } from "../office/sources";

export async function convertSheet(kit: Kit, task: Task, format: FormatId, destination: string): Promise<void> {
  await withDocument(kit, task, await officeSource(kit, task), (open) =>
    saveDocument(kit, task, open, format, destination),
  );
}

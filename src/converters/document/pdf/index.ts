import { copyFile } from "node:fs/promises";
import type { Task } from "../../../catalog/task";
import type { Kit } from "../kit";

export async function convertPdf(_kit: Kit, task: Task, pdf: string): Promise<void> {
  await copyFile(pdf, task.output);
}

export async function unlockedPdf(_kit: Kit, task: Task): Promise<string> {
  return task.input;
}

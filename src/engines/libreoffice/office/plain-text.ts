import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import type { Kit } from "../kit";
import type { OpenDocument } from "./open";
import { storeAs } from "./store";
import { indexed } from "./uno";

/** LibreOffice writes a note's mark and leaves its text out. */
async function notesOf({ uno, document }: OpenDocument): Promise<string[]> {
  const notes: string[] = [];
  for (const kind of ["Footnotes", "Endnotes"]) {
    for await (const note of indexed(uno, await uno.get(document, kind))) {
      const mark = await uno.call<string>(await uno.call(note, "getAnchor"), "getString");
      notes.push(`[${mark}] ${(await uno.call<string>(note, "getString")).trim()}`);
    }
  }
  return notes;
}

export async function finishPlainText({ input, output }: WorkerJob, { notes }: { notes: string[] }): Promise<void> {
  // Decoding drops the byte order mark.
  const text = new TextDecoder().decode(await Bun.file(input).bytes());
  if (!text.trim()) throw new ConvertdError("nothing_to_convert", "This document has no text outside its pictures.");
  await Bun.write(output, notes.length > 0 ? `${text}\n${notes.join("\n")}\n` : text);
}

export async function savePlainText(kit: Kit, task: Task, open: OpenDocument, output: string): Promise<void> {
  const input = join(task.workDir, "exported.txt");
  await storeAs(open, { FilterName: "Text (encoded)", FilterOptions: "UTF8,LF" }, input);
  await kit.runStep("finishPlainText", task, { input, output }, { notes: await notesOf(open) });
}

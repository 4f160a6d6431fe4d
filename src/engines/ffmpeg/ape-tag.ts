import { constants } from "node:fs";
import { appendFile, copyFile, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { Task } from "../../catalog/engine";
import { fileSource } from "../../core/file-source";

const FOOTER_BYTES = 32;
const ID3V1_BYTES = 128;

/** ffmpeg decodes a closing APE tag as sound, so a cover in one looks like damage. Such a task gets a copy without it. */
export async function withoutApeTag(task: Task): Promise<Task> {
  if (!["mp3", "aac", "ac3"].includes(task.source)) return task;
  const { size } = await stat(task.input);
  const length = FOOTER_BYTES + ID3V1_BYTES;
  if (size < length) return task;
  const source = fileSource(task.input, size);
  const tail = Buffer.from(await source.read(size - length, length));
  const id3 = tail.subarray(tail.toString("latin1", FOOTER_BYTES, FOOTER_BYTES + 3) === "TAG" ? FOOTER_BYTES : length);
  const footer = tail.subarray(ID3V1_BYTES - id3.length);
  if (footer.toString("latin1", 0, 8) !== "APETAGEX") return task;
  const hasHeader = footer.readUInt32LE(20) >= 2 ** 31;
  const start = size - id3.length - footer.readUInt32LE(12) - (hasHeader ? FOOTER_BYTES : 0);
  if (start <= 0) return task;
  if (hasHeader && Buffer.from(await source.read(start, 8)).toString("latin1") !== "APETAGEX") return task;

  const input = join(task.workDir, `untagged.${task.source}`);
  await copyFile(task.input, input, constants.COPYFILE_FICLONE);
  await truncate(input, start);
  // Of the three, only mp3 has a reader that expects this tag.
  if (task.source === "mp3") await appendFile(input, id3);
  if (task.preserveMetadata) task.warn("metadata_dropped", "The input's APE tag was left out.");
  return { ...task, input };
}

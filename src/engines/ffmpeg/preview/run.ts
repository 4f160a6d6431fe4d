import { statSync } from "node:fs";
import type { Task } from "../../../catalog/engine";
import type { PREVIEW_VIDEO } from "../../../catalog/operations/ffmpeg";
import type { OptionsFor } from "../../../catalog/operations/operation";
import { run } from "../../../system/run";
import type { Launcher } from "../../../system/sandbox";

export type PreviewTask = Task<OptionsFor<typeof PREVIEW_VIDEO>>;

/** The picture is read once more at once, so no time goes into packing it. */
export const ONE_PNG = ["-frames:v", "1", "-c:v", "png", "-compression_level", "0", "-update", "1", "-f", "image2"];

export function runFfmpeg(launcher: Launcher, task: PreviewTask, args: string[]): ReturnType<typeof run> {
  const command = ["ffmpeg", "-nostdin", "-y", "-v", "level+warning", ...args];
  return run(launcher, { command, read: [task.input], write: [task.workDir], signal: task.signal });
}

/** ffmpeg also exits 0 when it has found no frame to write. */
export const wasWritten = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.size);

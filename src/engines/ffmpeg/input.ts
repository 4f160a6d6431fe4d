import { constants } from "node:fs";
import { appendFile, chmod, copyFile, truncate } from "node:fs/promises";
import { join } from "node:path";
import type { Task } from "../../catalog/engine";
import type { CallInSandbox } from "../../system/own-workers";
import type { Launcher } from "../../system/sandbox";
import type { ApeTag } from "./ape-tag";
import { cutOff } from "./faults";
import { demuxersOf, type Probe, probeInput } from "./probe";
import type { MediaFunctions } from "./worker";

/** ffmpeg decodes a closing APE tag as sound, so a cover in one looks like damage. This makes a copy without the tag. */
async function copyWithoutApeTag(task: Task<unknown>, { start, id3Bytes }: ApeTag): Promise<string> {
  const copy = join(task.workDir, `untagged.${task.source}`);
  await copyFile(task.input, copy, constants.COPYFILE_FICLONE);
  // The copy has the original's mode, which may be read-only.
  await chmod(copy, 0o600);
  await truncate(copy, start);
  // Only the mp3 demuxer expects an ID3v1 tag. The others would take that for sound too.
  if (demuxersOf(task.source).includes("mp3") && id3Bytes > 0) {
    const original = Bun.file(task.input);
    await appendFile(copy, await original.slice(original.size - id3Bytes).bytes());
  }
  if (task.preserveMetadata) task.warn("metadata_dropped", "The input's APE tag was left out.");
  return copy;
}

export type PreparedInput = { input: string; probe: Probe };

/**
 * Refuses an input that is cut off or unreadable. Otherwise gives the file for ffmpeg to read, and what it holds.
 * While ffprobe is still at work, `onGuess` may be told what it will probably say.
 */
export async function prepareInput(
  launcher: Launcher,
  callWorker: CallInSandbox<MediaFunctions>,
  task: Task<unknown>,
  onGuess?: (guess: Probe) => void,
): Promise<PreparedInput> {
  const [demuxer = ""] = demuxersOf(task.source);
  const reading = callWorker("readOutline", task, { input: task.input }, { demuxer });
  // Most wav files need no ffprobe. For any other format the worker reads while ffprobe starts, and adds no wait.
  const probing =
    demuxer === "wav" ? reading.then(({ probe }) => probe ?? probeInput(launcher, task)) : probeInput(launcher, task);
  const guessing = reading.then(({ guess, isCutOff, apeTag }) => {
    if (guess && !isCutOff && !apeTag) onGuess?.(guess);
  });
  // None may still be running when a failure of another removes the job's folder.
  // A guess that cannot be acted on is no fault of the input, so that failure is not reported.
  await Promise.allSettled([probing, reading, guessing]);

  const { isCutOff, uncountedBytes, apeTag } = await reading;
  if (isCutOff) throw cutOff(task.source);
  if (uncountedBytes > 0) {
    const cause = `The file goes on for ${uncountedBytes} bytes past the length in its header, as after a recorder's crash.`;
    task.warn("content_missing", `${cause} Any sound in them was left out.`);
  }
  if (!apeTag) return { input: task.input, probe: await probing };
  const input = await copyWithoutApeTag(task, apeTag);
  return { input, probe: await probeInput(launcher, { ...task, input }) };
}

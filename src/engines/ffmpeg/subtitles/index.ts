import { join } from "node:path";
import type { Task } from "../../../catalog/engine";
import { isSubtitles } from "../../../catalog/formats/subtitles";
import { type CONVERT_SUBTITLES, SUBTITLE_ENCODERS } from "../../../catalog/operations/ffmpeg";
import type { OptionsFor } from "../../../catalog/operations/operation";
import { run } from "../../../system/run";
import type { Launcher } from "../../../system/sandbox";
import type { CallMediaWorker } from "../check-result";
import { explainFailure } from "../faults";

/** ffmpeg's name for the demuxer and the muxer of each. */
const CONTAINERS = { srt: "srt", vtt: "webvtt", ass: "ass" };

/** The worker gives ffmpeg only what all its versions read alike, and then mends and counts what it wrote. */
export async function convertSubtitles(
  launcher: Launcher,
  callWorker: CallMediaWorker,
  task: Task<OptionsFor<typeof CONVERT_SUBTITLES>>,
): Promise<void> {
  const { source, signal, workDir } = task;
  const { to: target, encoding } = task.options;
  if (!isSubtitles(source)) throw new Error(`${source} is no format of subtitles.`);
  if (source === target)
    return callWorker("recodeSubtitles", task, { input: task.input, output: task.output }, { encoding });

  const tidied = join(workDir, `tidied.${source}`);
  const written = join(workDir, `written.${target}`);
  const files = { input: task.input, output: tidied };
  const cues = await callWorker("tidySubtitles", task, files, { source, target, encoding });
  const command = [
    ...["ffmpeg", "-nostdin", "-y", "-v", "level+error", "-copyts", "-f", CONTAINERS[source], "-i", tidied],
    ...["-c:s", SUBTITLE_ENCODERS[target], "-bitexact", "-f", CONTAINERS[target], written],
  ];
  const { code, stderr } = await run(launcher, { command, write: [workDir], signal });
  if (code !== 0) throw explainFailure(source, stderr);
  await callWorker("finishSubtitles", task, { input: written, output: task.output }, { target, cues });
}

import { statSync } from "node:fs";
import { type Engine, oneToOne, type Task } from "../../catalog/engine";
import { CONVERT_AUDIO, CONVERT_VIDEO, type FFMPEG_OPERATIONS } from "../../catalog/operations/ffmpeg";
import { fileSource } from "../../core/file-source";
import type { EngineContext } from "../../system/engine-context";
import { withoutApeTag } from "./ape-tag";
import { convertAudio } from "./audio";
import { endsEarly } from "./ending";
import { installedEncoders } from "./installed";
import { probe } from "./probe";
import { cutOff } from "./verdict";
import { convertVideo } from "./video";

async function convertMedia(context: EngineContext, given: Task, convert: typeof convertAudio): Promise<void> {
  const task = await withoutApeTag(given);
  if (await endsEarly(task.source, fileSource(task.input, statSync(task.input).size))) throw cutOff(task.source);
  await convert(context, task, await probe(context.launcher, task));
}

/** Serves the audio family and the video family, each with its own limits. */
export function createFfmpegEngine({
  audio,
  video,
}: Record<"audio" | "video", EngineContext>): Engine<typeof FFMPEG_OPERATIONS> {
  return {
    operations: {
      "ffmpeg.audio": oneToOne(CONVERT_AUDIO, (task) => convertMedia(audio, task, convertAudio)),
      "ffmpeg.video": oneToOne(CONVERT_VIDEO, (task) => convertMedia(video, task, convertVideo)),
    },
    installed: () => installedEncoders(audio.launcher),
    close: async () => undefined,
  };
}

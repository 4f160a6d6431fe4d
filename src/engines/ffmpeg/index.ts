import { type Engine, oneToOne } from "../../catalog/engine";
import { isOfKind } from "../../catalog/formats";
import {
  CONVERT_AUDIO,
  CONVERT_SUBTITLES,
  CONVERT_VIDEO,
  type FFMPEG_OPERATIONS,
  PREVIEW_AUDIO,
  PREVIEW_VIDEO,
} from "../../catalog/operations/ffmpeg";
import type { EngineContext, WarmSettings } from "../../system/engine-context";
import type { Fonts } from "../../system/fonts";
import { callerOf, ownWorkers } from "../../system/own-workers";
import { findProgram } from "../../system/platform";
import { convertAudio, firstAudioPlan } from "./audio";
import { readMediaFacts } from "./facts";
import { withHeadStart } from "./head-start";
import { writePreview } from "./preview";
import { convertSubtitles } from "./subtitles";
import { installedParts } from "./version";
import { convertVideo, firstVideoPlan } from "./video";
import type { MediaFunctions } from "./worker";

/** A media worker only makes a few small reads for each job, so the config has no settings for it. */
const WORKER_SETTINGS: WarmSettings = { jobs_per_worker: 1000, idle_seconds: 300 };

/** Serves audio, video and subtitles, each under its own family's limits. */
export function createFfmpegEngine(
  { audio, video, document }: Record<"audio" | "video" | "document", EngineContext>,
  fonts: Fonts,
): Engine<typeof FFMPEG_OPERATIONS> {
  const audioWorkers = ownWorkers("media", audio, WORKER_SETTINGS);
  const videoWorkers = ownWorkers("media", video, WORKER_SETTINGS);
  const subtitleWorkers = ownWorkers("media", document, WORKER_SETTINGS);
  const callAudioWorker = callerOf<MediaFunctions>(audioWorkers);
  const callVideoWorker = callerOf<MediaFunctions>(videoWorkers);

  return {
    operations: {
      "ffmpeg.audio": oneToOne(CONVERT_AUDIO, (task) =>
        withHeadStart(audio.launcher, callAudioWorker, task, {
          firstPlan: (probe) => firstAudioPlan(task, probe),
          convert: (launcher, { input, probe }) =>
            convertAudio({ ...audio, launcher }, callAudioWorker, { ...task, input }, probe),
        }),
      ),
      "ffmpeg.video": oneToOne(CONVERT_VIDEO, (task) => {
        // The number is asked for once, because a change in it would waste the head start.
        const threads = video.threads();
        return withHeadStart(video.launcher, callVideoWorker, task, {
          firstPlan: (probe) => firstVideoPlan(task, probe, threads),
          convert: (launcher, { input, probe }) =>
            convertVideo(
              { ...video, launcher, threads: () => threads },
              callVideoWorker,
              { ...task, input },
              probe,
              fonts,
            ),
        });
      }),
      "ffmpeg.subtitles": oneToOne(CONVERT_SUBTITLES, (task) =>
        convertSubtitles(document.launcher, callerOf<MediaFunctions>(subtitleWorkers), task),
      ),
      "ffmpeg.audio_preview": oneToOne(PREVIEW_AUDIO, (task) => writePreview(audio, callAudioWorker, task)),
      "ffmpeg.video_preview": oneToOne(PREVIEW_VIDEO, (task) => writePreview(video, callVideoWorker, task)),
    },

    installed: () => installedParts(audio.launcher),

    async readFacts({ path, format }, { signal }) {
      if (!format || !findProgram("ffprobe")) return {};
      const { launcher } = isOfKind(format, "audio") ? audio : video;
      return readMediaFacts(launcher, { input: path, source: format, signal });
    },

    async close() {
      await Promise.all([audioWorkers.close(), videoWorkers.close(), subtitleWorkers.close()]);
    },
  };
}

import { renameSync } from "node:fs";
import { join } from "node:path";
import { CONVERT_VIDEO } from "../../../catalog/operations/ffmpeg";
import { withDefaults } from "../../../catalog/options/accept";
import { ConvertdError } from "../../../core/errors";
import type { EngineContext } from "../../../system/engine-context";
import { explainFailure } from "../faults";
import type { VideoOptions, VideoRequest } from "../plan";
import { inputArguments, type Probe, type Stream } from "../probe";
import { BT709, hasAlpha } from "../video/colour";
import { pictureFilters } from "../video/filters";
import { leadIn, pictureOf, planVideo } from "../video/plan";
import { fitSize, type Size, shownSize } from "../video/size";
import { ONE_PNG, type PreviewTask, runFfmpeg, wasWritten } from "./run";

/** A place in the video, as a share of its length. A key frame near it costs far less than the exact frame. */
type Place = { share: number; isExact: boolean };

/** The first is past most logos and fades. The exact ones are for a clip with few key frames. */
const PLACES: readonly Place[] = [
  { share: 0.2, isExact: false },
  { share: 0.5, isExact: false },
  { share: 0.35, isExact: true },
  { share: 0.7, isExact: true },
  { share: 0.95, isExact: true },
  { share: 0, isExact: false },
];

/** For a recording that states no length. A place past its end gives no frame, and is passed over. */
const ASSUMED_SECONDS = 10;

/** Shrinking a frame this far averages its noise and specks away before it is judged. */
const MEASURE = "scale=16:16:flags=area,format=gray,signalstats,metadata=print:file=-";

/** Between the darkest and the brightest part of a frame, out of 255. */
const ENOUGH_CONTRAST = 64;

/** Among plain frames, one of some colour counts for more than a black or a white one. */
function scoreOf(statistics: string): number {
  const luma = (name: string): number => Number(new RegExp(`\\.Y${name}=([\\d.]+)`).exec(statistics)?.[1] ?? 0);
  return luma("MAX") - luma("MIN") + Math.min(luma("AVG"), 255 - luma("AVG")) / 16;
}

/** The smallest size of the picture's own shape that `fit` needs, and no more than the picture has. */
export function sizeForBox(stream: Stream, { width, height, fit }: PreviewTask["options"]): Size {
  const shown = shownSize(stream, 0);
  const choose = fit === "inside" || fit === "contain" ? Math.min : Math.max;
  const scale = Math.min(1, choose(width / shown.width, height / shown.height));
  return fitSize(shown, { width: shown.width * scale }, 1);
}

function frameArguments(context: EngineContext, task: PreviewTask, probe: Probe, place: Place): string[] {
  const seconds = place.share * (Number(probe.format.duration) || ASSUMED_SECONDS);
  const options = withDefaults(CONVERT_VIDEO.options, { to: "png", trim_start: seconds }) as VideoOptions;
  const request: VideoRequest = { ...task, target: "png", options, threads: context.threads() };
  const stream = pictureOf(probe, request);
  const at = place.isExact ? leadIn(probe, request) : undefined;
  const filters = pictureFilters(stream, request, {
    size: sizeForBox(stream, task.options),
    colour: { ...BT709, matrix: "gbr", range: "pc" },
    pixels: hasAlpha(stream) ? "rgba" : "rgb24",
    at,
  });
  const graph = `[0:${stream.index}]${filters},trim=end_frame=1,setpts=0,split[frame][copy];[copy]${MEASURE},nullsink`;
  // In a stream with no index, a seek lands on a frame that is only a change to earlier ones.
  const awaitsKeyFrame = !place.isExact && leadIn(probe, request) > 0;
  return [
    ...(seconds > 0 ? ["-ss", (seconds - (at ?? 0)).toFixed(6)] : []),
    ...(awaitsKeyFrame ? ["-skip_frame", "nokey"] : []),
    ...planVideo(probe, request).inputOptions,
    ...inputArguments(task),
    ...["-filter_complex", graph, "-map", "[frame]", ...ONE_PNG],
  ];
}

/** Writes the first frame that shows something or, if all are plain, the least plain one. */
export async function writeFrame(context: EngineContext, task: PreviewTask, probe: Probe): Promise<void> {
  let best = -1;
  let failure: ConvertdError | undefined;
  for (const [index, place] of PLACES.entries()) {
    const path = join(task.workDir, `frame-${index}.png`);
    const args = [...frameArguments(context, task, probe, place), path];
    const { code, stdout, stderr } = await runFfmpeg(context.launcher, task, args);
    if (code !== 0) failure = explainFailure(task.source, stderr);
    const score = code === 0 && wasWritten(path) ? scoreOf(stdout) : -1;
    if (score > best) renameSync(path, task.output);
    best = Math.max(best, score);
    if (best >= ENOUGH_CONTRAST) return;
  }
  if (best < 0) throw failure ?? new ConvertdError("nothing_to_convert", `This ${task.source} file holds no frames.`);
}

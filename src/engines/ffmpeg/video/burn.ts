import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { aboutAsset, assetFor, type Task } from "../../../catalog/engine";
import { isSubtitles, type SubtitleFormat } from "../../../catalog/formats/subtitles";
import { CONVERT_VIDEO } from "../../../catalog/operations/ffmpeg";
import { invalidOption } from "../../../catalog/options/accept";
import { isOwnTrack } from "../../../catalog/options/movie";
import { ConvertdError } from "../../../core/errors";
import { quoted } from "../../../core/spelling";
import type { EngineWarning } from "../../../core/warnings";
import type { Fonts } from "../../../system/fonts";
import { run } from "../../../system/run";
import type { Launcher } from "../../../system/sandbox";
import type { CallMediaWorker } from "../check-result";
import { escaped } from "../escape";
import { explainFailure } from "../faults";
import type { Burning, VideoOptions, VideoRequest } from "../plan";
import { inputArguments, type Probe, type Stream } from "../probe";
import { convertSubtitles } from "../subtitles";
import { outputSize } from "./filters";
import { leadIn, pictureOf } from "./plan";
import { TEXT_SUBTITLES } from "./tracks";

// The filter is only ever given files that we wrote and named, so nothing of the user's is read as a filter's option.

const KEY = "burn_subtitles";

type Tools = { launcher: Launcher; callWorker: CallMediaWorker; fonts: Fonts };

type SubtitleFile = { input: string; source: SubtitleFormat };

/** `choice` is "true" or a number from 1. */
function chooseTrack({ streams }: Probe, choice: string): Stream {
  const tracks = streams.filter(({ codec_type }) => codec_type === "subtitle");
  const isText = ({ codec_name = "" }: Stream): boolean => TEXT_SUBTITLES.includes(codec_name);
  const usual = tracks.find(({ disposition }) => disposition?.default) ?? tracks.find(isText) ?? tracks[0];
  const track = choice === "true" ? usual : tracks[Number(choice) - 1];
  if (!track) {
    const problem =
      tracks.length === 0
        ? "the name of an asset, because this file has no subtitles of its own"
        : `at most ${tracks.length}, the number of subtitle tracks in this file`;
    throw invalidOption({ key: KEY, problem });
  }
  if (isText(track)) return track;
  const message = `Subtitle track ${tracks.indexOf(track) + 1} is ${track.codec_name ?? "unknown"}, and only text can be burned in. mkv keeps picture subtitles as a track.`;
  throw new ConvertdError("unsupported_input", message);
}

/** Writes a track to a file of its own, and the fonts that the video brings for it to `fontFolder`. */
async function extractTrack(
  launcher: Launcher,
  task: Task<VideoOptions>,
  probe: Probe,
  track: Stream,
  fontFolder: string,
): Promise<SubtitleFile> {
  const source = track.codec_name === "ass" ? "ass" : "srt";
  const input = join(task.workDir, `track.${source}`);
  const attachments = probe.streams.filter(({ codec_type }) => codec_type === "attachment" && source === "ass");
  const isCopied = track.codec_name === "ass" || track.codec_name === "subrip";
  // ffmpeg would start the clock of some sources at the first stream that it reads, which here is the first cue.
  const clock = ["-copyts", "-itsoffset", (-Number(probe.format.start_time) || 0).toFixed(6)];
  const command = [
    ...["ffmpeg", "-nostdin", "-y", "-v", "level+error", ...clock],
    ...attachments.flatMap(({ index }) => [`-dump_attachment:${index}`, join(fontFolder, `${index}.ttf`)]),
    ...inputArguments(task),
    ...["-map", `0:${track.index}`, "-c:s", isCopied ? "copy" : "subrip", "-f", source, input],
  ];
  const { code, stderr } = await run(launcher, {
    command,
    read: [task.input],
    write: [task.workDir],
    signal: task.signal,
  });
  if (code !== 0) throw explainFailure(task.source, stderr);
  if (Bun.file(input).size === 0)
    throw invalidOption({ key: KEY, problem: "a track that holds subtitles, and this one is empty" });
  return { input, source };
}

function assetFile(task: Task<VideoOptions>, name: string): SubtitleFile {
  const { path, format } = assetFor(CONVERT_VIDEO, name, task);
  if (isSubtitles(format)) return { input: path, source: format };
  throw invalidOption({ key: KEY, problem: `the name of an srt, vtt or ass file, which ${quoted(name)} is not` });
}

/** Makes the subtitles that the request asks for ready to be drawn, if it asks for any. */
export async function prepareBurning(
  { launcher, callWorker, fonts }: Tools,
  task: Task<VideoOptions>,
  probe: Probe,
  request: VideoRequest,
): Promise<Burning | undefined> {
  const choice = task.options.burn_subtitles;
  if (choice === undefined || choice === "false") return undefined;
  const size = outputSize(pictureOf(probe, request), request, 1);
  const fontFolder = join(task.workDir, "fonts");
  await mkdir(fontFolder);
  const stream = isOwnTrack(choice) ? chooseTrack(probe, choice) : undefined;
  const file = stream ? await extractTrack(launcher, task, probe, stream, fontFolder) : assetFile(task, choice);

  const script = join(task.workDir, "script.ass");
  try {
    await convertSubtitles(launcher, callWorker, { ...task, ...file, output: script, options: { to: "ass" } });
  } catch (error) {
    throw stream ? error : aboutAsset(choice, error);
  }
  // A movie's filters see the seconds that are read before the trim. Those of a gif do not.
  const start = (task.options.trim_start ?? 0) - (task.target === "gif" ? 0 : leadIn(probe, request));
  const output = join(task.workDir, "burned.ass");
  const shape = file.source === "ass" ? undefined : size.width / size.height;
  await callWorker("scriptForBurning", task, { input: script, output }, { start, shape });
  return { filter: `ass=filename=${escaped(output)}:fontsdir=${escaped(fontFolder)}:shaping=complex`, fonts, stream };
}

export function glyphWarnings(log: string): EngineWarning[] {
  if (!log.includes("failed to find any fallback")) return [];
  return [{ code: "font_missing", message: "No installed font can draw some characters of the subtitles." }];
}

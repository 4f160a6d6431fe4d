import { WEB_QUALITY } from "../../../catalog/options/pictures";
import { ConvertdError } from "../../../core/errors";
import type { EngineWarning } from "../../../core/warnings";
import type { Plan, VideoRequest } from "../plan";
import { isVideo, mainVideo, type Probe, type Stream, tagOf } from "../probe";
import { BT709, type Colour, hasAlpha, isHdr } from "./colour";
import { outputSize, pictureFilters } from "./filters";
import { gifArguments, paletteArguments } from "./gif";
import { canCopy, movieArguments } from "./movie";
import { ratio } from "./size";
import { planTracks } from "./tracks";

/** Longer than the distance between key frames in broadcasts and recordings. */
const LEAD_IN_SECONDS = 20;

/** Decoding this many takes less time than starting ffmpeg does. */
const FULLY_DECODED_PIXELS = 20e6;

/** The video stream to convert. Throws if there is none. */
export function pictureOf(probe: Probe, { source }: VideoRequest): Stream {
  const stream = mainVideo(probe);
  if (stream) return alphaDecoder(stream) ? { ...stream, pix_fmt: "yuva420p" } : stream;
  if (probe.streams.some(isVideo))
    throw new ConvertdError("corrupt_input", `This ${source} file's video has no readable frame.`);
  throw new ConvertdError("nothing_to_convert", `This ${source} file has no video. Choose an audio target.`);
}

/** WebM stores transparency beside the picture, where ffmpeg's own decoders do not look. */
function alphaDecoder(stream: Stream): string | undefined {
  if (tagOf(stream, "alpha_mode") !== "1") return undefined;
  return stream.codec_name === "vp9" ? "libvpx-vp9" : stream.codec_name === "vp8" ? "libvpx" : undefined;
}

/**
 * How long before trim_start reading must begin. MPEG streams have no index, so a seek lands between key frames and
 * the pictures up to the next one would be lost. The plan discards these seconds.
 */
export function leadIn({ format }: Probe, { source, options }: VideoRequest): number {
  const start = options.trim_start ?? 0;
  return ["ts", "mpeg"].includes(source) && start < Number(format.duration) ? Math.min(start, LEAD_IN_SECONDS) : 0;
}

function leadInFilters(probe: Probe, request: VideoRequest): string[] {
  const seconds = leadIn(probe, request);
  return seconds > 0 ? [`trim=start=${seconds.toFixed(6)}`, "setpts=PTS-STARTPTS"] : [];
}

function basePlan(stream: Stream, request: VideoRequest): Omit<Plan, "outputOptions"> {
  const { source, target, threads } = request;
  const decoder = alphaDecoder(stream);
  const size = outputSize(stream, request, 1);
  const pixels = Math.max(size.width * size.height, (stream.width ?? 0) * (stream.height ?? 0));
  const fps = Math.min(240, Math.max(30, ratio(stream.avg_frame_rate) ?? 0, request.options.fps ?? 0));
  const warnings: EngineWarning[] = [];
  if (isHdr(stream)) warnings.push({ code: "hdr_tone_mapped", message: "HDR was tone-mapped to standard range." });
  const isAv1 = request.options.codec === "av1";
  if (hasAlpha(stream) && (isAv1 || !["webm", "gif", "png", "webp"].includes(target))) {
    warnings.push({
      code: "transparency_dropped",
      message: `${isAv1 ? "AV1" : target} holds no transparency, so it became white.`,
    });
  }
  return {
    inputOptions: [
      ...["-threads", `${threads}`, "-filter_threads", `${threads}`, "-filter_complex_threads", `${threads}`],
      ...(["avi", "mpeg"].includes(source) ? ["-fflags", "+genpts"] : []),
      ...(decoder ? [`-c:${stream.index}`, decoder] : []),
    ],
    // Allows for a machine that manages two million pixels a second, or a third of that with the newer codecs.
    timeoutPerSecond:
      Math.max(4, (pixels * fps) / 2e6) * (["h265", "av1"].includes(request.options.codec ?? "") ? 3 : 1),
    fonts: request.burning?.fonts,
    warnings,
  };
}

function stillEncoder(stream: Stream, { target, options }: VideoRequest): { pixels: string; args: string[] } {
  const quality = options.quality ?? WEB_QUALITY;
  if (target === "webp") {
    const amount = quality === 100 ? ["-lossless", "1"] : ["-quality", `${quality}`];
    return { pixels: "bgra", args: ["-c:v", "libwebp", ...amount, "-f", "webp"] };
  }
  const oneFile = ["-update", "1", "-f", "image2"];
  if (target === "png")
    return { pixels: hasAlpha(stream) ? "rgba" : "rgb24", args: ["-c:v", "png", "-pred", "mixed", ...oneFile] };
  const scale = Math.max(1, Math.round((100 - quality) / 5));
  return {
    pixels: quality > 90 ? "yuvj444p" : "yuvj420p",
    args: ["-c:v", "mjpeg", "-qmin", "1", "-q:v", `${scale}`, ...oneFile],
  };
}

function stillArguments(stream: Stream, request: VideoRequest, at?: number): string[] {
  const { pixels, args } = stillEncoder(stream, request);
  const colour: Colour = { ...BT709, matrix: request.target === "jpg" ? "bt470bg" : "gbr", range: "pc" };
  const filters = pictureFilters(stream, request, { size: outputSize(stream, request, 1), colour, pixels, at });
  return ["-map", `0:${stream.index}`, "-filter:v", filters.join(","), "-frames:v", "1", ...args];
}

function containerArguments({ format }: Probe, { target, preserveMetadata }: VideoRequest): string[] {
  // A plain `-map_metadata -1` would also remove the chapters' titles.
  const metadata = preserveMetadata ? [] : ["-map_metadata:g", "-1", "-map_metadata:s", "-1"];
  if (target !== "mp4" && target !== "mov") return [...metadata, "-f", target === "mkv" ? "matroska" : target];
  const hasPhoneTags = preserveMetadata && Object.keys(format.tags ?? {}).some((key) => key.startsWith("com."));
  return [...metadata, "-movflags", hasPhoneTags ? "+faststart+use_metadata_tags" : "+faststart", "-f", target];
}

/**
 * Decoding all of a long video would take many times as long as copying it. So only its key frames are decoded, and
 * of the others only the framing is read. No number of errors stops the copy.
 */
function copyCheckOptions({ format }: Probe, stream: Stream): string[] {
  const frames = Number(format.duration) * (ratio(stream.avg_frame_rate) ?? 30);
  const isSmall = frames * (stream.width ?? 0) * (stream.height ?? 0) <= FULLY_DECODED_PIXELS;
  return ["-max_error_rate", "1", ...(isSmall ? [] : [`-skip_frame:${stream.index}`, "nokey"])];
}

/** The first of a long GIF's two runs. */
export function planPalette(probe: Probe, request: VideoRequest): Plan {
  const stream = pictureOf(probe, request);
  const outputOptions = paletteArguments(stream, request, leadInFilters(probe, request));
  return { ...basePlan(stream, request), outputOptions, warnings: [] };
}

/** `palette` is the file that `planPalette` wrote. */
export function planVideo(probe: Probe, request: VideoRequest, palette?: string): Plan {
  const stream = pictureOf(probe, request);
  const base = basePlan(stream, request);
  if (request.target === "gif")
    return { ...base, outputOptions: gifArguments(stream, request, leadInFilters(probe, request), palette) };
  if (["png", "jpg", "webp"].includes(request.target)) {
    // An accurate seek gives the next frame, which in a screen recording can be minutes later.
    const inputOptions = [...base.inputOptions, "-noaccurate_seek"];
    const at = request.options.trim_start ? leadIn(probe, request) : undefined;
    return { ...base, inputOptions, outputOptions: stillArguments(stream, request, at), still: true };
  }
  const tracks = planTracks(probe, stream, request);
  const isCopied = canCopy(stream, request);
  return {
    ...base,
    inputOptions: [...base.inputOptions, ...(isCopied ? copyCheckOptions(probe, stream) : [])],
    tracks: [stream, ...tracks.sounds],
    copyCheck: isCopied ? ["-map", `0:${stream.index}`, "-fps_mode", "vfr"] : undefined,
    outputOptions: [
      // Even `-ss 0` is needed: without it, a subtitle from before the trim would shift every track.
      ...(request.options.trim_start ? ["-ss", leadIn(probe, request).toFixed(6)] : []),
      ...movieArguments(stream, request),
      ...tracks.args,
      ...["-max_muxing_queue_size", "4096", ...containerArguments(probe, request)],
    ],
    warnings: [...base.warnings, ...tracks.warnings],
  };
}

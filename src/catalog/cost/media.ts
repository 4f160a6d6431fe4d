import type { OptionValues } from "../../core/records";
import { MOVIE_CODECS, type MovieTarget } from "../options/movie";
import type { Subject } from "./subject";

const START_MS = 150;
const COPY_MS_PER_MB = 4;
const SOUND_MS_PER_SECOND = 12;

/** Low bit rates are assumed, because a long job that is taken for a quick one does more harm than the reverse. */
const VIDEO_SECONDS_PER_MB = 4;
const COMPRESSED_SOUND_SECONDS_PER_MB = 60;
const LOSSLESS_SOUND_SECONDS_PER_MB = 10;

const USUAL_PICTURE = { width: 1280, height: 720 };
const USUAL_FPS = 30;

/** By codec, with decoding included. */
const ENCODE_MS_PER_MEGAPIXEL: Record<string, number> = { h264: 10, mpeg4: 5, gif: 20, h265: 40, vp9: 40, av1: 40 };

const STILL_TARGETS = ["png", "jpg", "webp"];

/** The codec that a file of each format most often holds. Any other format is expected to need encoding. */
const USUAL_CODECS: Record<string, string> = {
  mp4: "h264",
  mov: "h264",
  mkv: "h264",
  ts: "h264",
  flv: "h264",
  webm: "vp9",
  avi: "mpeg4",
};

const OPTIONS_THAT_ENCODE = [
  "width",
  "height",
  "fps",
  "trim_start",
  "trim_end",
  "reencode",
  "video_bitrate",
  "max_mb",
  "burn_subtitles",
];

function secondsKept({ facts, megabytes }: Subject, options: OptionValues, secondsPerMb: number): number {
  const whole = facts.duration_seconds ?? megabytes * secondsPerMb;
  const kept = Number(options.trim_end ?? Infinity) - Number(options.trim_start ?? 0);
  return Math.max(1, Math.min(whole, kept));
}

function isLikelyCopied({ format, facts }: Subject, options: OptionValues, codec: string): boolean {
  const known = facts.tracks?.find(({ type }) => type === "video")?.codec.replace("hevc", "h265");
  const isChanged = OPTIONS_THAT_ENCODE.some((key) => options[key]) || Number(options.rotate ?? 0) !== 0;
  return !isChanged && options.preset !== "small" && (known ?? USUAL_CODECS[format ?? ""]) === codec;
}

function megapixelsOfFrame({ facts }: Subject, options: OptionValues): number {
  const width = facts.width ?? USUAL_PICTURE.width;
  const height = facts.height ?? USUAL_PICTURE.height;
  const scale = Math.min(Number(options.width ?? Infinity) / width, Number(options.height ?? Infinity) / height);
  return (width * height * (Number.isFinite(scale) ? scale ** 2 : 1)) / 1e6;
}

export function videoMs(subject: Subject, options: OptionValues): number {
  const target = String(options.to);
  // One frame is found by seeking, so the film's length does not count.
  if (STILL_TARGETS.includes(target)) return START_MS;
  const codec = String(options.codec ?? MOVIE_CODECS[target as MovieTarget]?.[0] ?? target);
  if (isLikelyCopied(subject, options, codec)) return START_MS + subject.megabytes * COPY_MS_PER_MB;
  const frames = secondsKept(subject, options, VIDEO_SECONDS_PER_MB) * Number(options.fps ?? USUAL_FPS);
  const effort = options.preset === "high" ? 2 : 1;
  return START_MS + frames * megapixelsOfFrame(subject, options) * (ENCODE_MS_PER_MEGAPIXEL[codec] ?? 40) * effort;
}

export function soundMs(subject: Subject, options: OptionValues, isFilm: boolean): number {
  const isLossless = ["wav", "flac", "aiff"].includes(subject.format ?? "");
  const ofSound = isLossless ? LOSSLESS_SOUND_SECONDS_PER_MB : COMPRESSED_SOUND_SECONDS_PER_MB;
  const seconds = secondsKept(subject, options, isFilm ? VIDEO_SECONDS_PER_MB : ofSound);
  return START_MS + seconds * SOUND_MS_PER_SECOND * (options.normalize ? 2 : 1);
}

/** A waveform needs all of the sound decoded, which is far quicker than encoding it. */
export function waveformMs(subject: Subject): number {
  return START_MS + soundMs(subject, {}, false) / 10;
}

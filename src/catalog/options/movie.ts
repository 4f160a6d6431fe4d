import type { OptionValues } from "../../core/records";
import { checkTrim } from "./media";
import { type OptionFault, option } from "./spec";

/** The encoder that each codec is written with. */
export const PICTURE_ENCODERS = {
  h264: "libx264",
  h265: "libx265",
  av1: "libsvtav1",
  vp9: "libvpx-vp9",
  mpeg4: "mpeg4",
} as const;

export type PictureCodec = keyof typeof PICTURE_ENCODERS;

/** The codecs that each target is written with. The usual one comes first. */
export const MOVIE_CODECS = {
  mp4: ["h264", "h265", "av1"],
  mov: ["h264", "h265"],
  mkv: ["h264", "h265", "av1"],
  webm: ["vp9", "av1"],
  avi: ["mpeg4"],
} as const satisfies Record<string, readonly PictureCodec[]>;

export type MovieTarget = keyof typeof MOVIE_CODECS;

/** A codec that this server can write into the target counts as installed under this prefix and its name. */
export const codecPrefix = (target: string): string => `ffmpeg:codec:${target}:`;

export function codecOption(target: MovieTarget) {
  const codecs: readonly string[] = MOVIE_CODECS[target];
  return option({
    key: "codec",
    label: "Codec",
    group: "Output",
    help: `The picture's codec: ${codecs.join(", ")}. Default: ${codecs[0]}.`,
    type: "string",
    check: (value) => (codecs.includes(value) ? undefined : `one that ${target} holds: ${codecs.join(", ")}`),
    installable: {
      prefix: codecPrefix(target),
      namesIn: (value) => [value],
      packageOf: (name) => `ffmpeg with the ${PICTURE_ENCODERS[name as PictureCodec]} encoder`,
    },
  });
}

export const VIDEO_BITRATE = option({
  key: "video_bitrate",
  label: "Video bit rate",
  group: "Size",
  help: "The picture's average, in kbit/s. It replaces the preset's quality.",
  type: "integer",
  min: 10,
  max: 100_000,
});

export const MAX_VIDEO_SIZE = option({
  key: "max_mb",
  label: "Largest size in MB",
  group: "Size",
  help: "Gives the best picture and sound that fit. A file that fits already is converted as usual.",
  type: "number",
  min: 0.01,
  max: 100_000,
});

export const REENCODE = option({
  key: "reencode",
  label: "Encode again",
  group: "Size",
  help: "Encodes the picture and the sound even where they could be copied.",
  type: "boolean",
});

export const VIDEO_ENLARGE = option({
  key: "enlarge",
  label: "Enlarge",
  group: "Resize",
  help: "With false, width and height only ever make the picture smaller.",
  type: "boolean",
  default: "true",
});

/** Whether a value of `burn_subtitles` is about the file's own tracks. Any other is the name of an asset. */
export const isOwnTrack = (value: string): boolean => /^(true|false|\d+)$/.test(value);

export const BURN_SUBTITLES = option({
  key: "burn_subtitles",
  label: "Burn in subtitles",
  group: "Output",
  help: "Draws subtitles into the picture: true for the file's own, a subtitle track's number from 1, or the name of an srt, vtt or ass asset.",
  type: "string",
  takesBoolean: true,
  check: (value) => (/^0*$/.test(value) ? "true, a track's number from 1, or the name of an asset" : undefined),
  assetNames: (value) => (isOwnTrack(value) ? [] : [value]),
});

export function checkMovie(options: OptionValues): OptionFault | undefined {
  if (options.max_mb === undefined || options.video_bitrate === undefined) return checkTrim(options);
  return { key: "video_bitrate", problem: "left out with max_mb, which chooses the bit rate itself" };
}

import { SUBTITLE_IDS } from "../formats/subtitles";
import * as media from "../options/media";
import * as movie from "../options/movie";
import { FIT, QUALITY, ROTATE } from "../options/pictures";
import { BITRATE, SAMPLE_RATE, TRACK } from "../options/sound";
import { targetOption } from "../options/spec";
import { ENCODING } from "../options/text";
import { THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH } from "../options/thumbnails";
import { operation, type Requirement } from "./operation";

/** The encoder that each target is written with. */
const AUDIO_ENCODERS = {
  mp3: "libmp3lame",
  wav: "pcm_s16le",
  ogg: "libvorbis",
  opus: "libopus",
  flac: "flac",
  aac: "aac",
  m4a: "aac",
} as const;

const VIDEO_ENCODERS = {
  mp4: { picture: "libx264", sound: "aac" },
  mov: { picture: "libx264", sound: "aac" },
  mkv: { picture: "libx264", sound: "aac" },
  webm: { picture: "libvpx-vp9", sound: "libopus" },
  avi: { picture: "mpeg4", sound: "libmp3lame" },
  gif: { picture: "gif", sound: undefined },
  png: { picture: "png", sound: undefined },
  jpg: { picture: "mjpeg", sound: undefined },
  webp: { picture: "libwebp", sound: undefined },
} as const;

export const AUDIO_TARGETS = Object.keys(AUDIO_ENCODERS) as (keyof typeof AUDIO_ENCODERS)[];
export const VIDEO_TARGETS = Object.keys(VIDEO_ENCODERS) as (keyof typeof VIDEO_ENCODERS)[];

export function encoder(name: string): Requirement {
  return { id: `ffmpeg:${name}`, package: `ffmpeg 5.1 or newer (with the ${name} encoder)` };
}

export function filter(name: string): Requirement {
  return { id: `ffmpeg:filter:${name}`, package: `ffmpeg 5.1 or newer (with the ${name} filter)` };
}

/** Filters that only some files or options need. Without one, its routes stay, and such a conversion fails by name. */
export const OCCASIONAL_FILTERS = {
  zscale: "HDR video",
  tonemap: "HDR video",
  yadif: "interlaced video",
  ebur128: "normalize",
  alimiter: "normalize",
  ass: "burn_subtitles",
};

export const CONVERT_AUDIO = operation({
  id: "ffmpeg.audio",
  family: "audio",
  options: [
    targetOption(AUDIO_TARGETS),
    media.MEDIA_PRESET,
    media.CHANNELS,
    media.NORMALIZE,
    BITRATE,
    SAMPLE_RATE,
    TRACK,
    media.TRIM_START,
    media.TRIM_END,
  ],
  produces: (_, { to }) => to,
  needs: (_, { to }) => [encoder(AUDIO_ENCODERS[to]), filter("aresample")],
});

export const CONVERT_VIDEO = operation({
  id: "ffmpeg.video",
  family: "video",
  options: [
    targetOption(VIDEO_TARGETS),
    media.MEDIA_PRESET,
    media.VIDEO_WIDTH,
    media.VIDEO_HEIGHT,
    ROTATE,
    QUALITY,
    media.FPS,
    media.MUTE,
    // Each route narrows this to the codecs of its own target.
    movie.codecOption("mkv"),
    movie.VIDEO_BITRATE,
    movie.MAX_VIDEO_SIZE,
    movie.REENCODE,
    movie.VIDEO_ENLARGE,
    movie.BURN_SUBTITLES,
    media.TRIM_START,
    media.TRIM_END,
  ],
  produces: (_, { to }) => to,
  needs(input, { to }) {
    const { picture, sound } = VIDEO_ENCODERS[to];
    return [
      encoder(picture),
      filter("scale"),
      ...(sound && input !== "gif" ? [encoder(sound), filter("aresample")] : []),
      ...(to === "gif" ? [filter("palettegen"), filter("paletteuse")] : []),
    ];
  },
});

export const SUBTITLE_ENCODERS = { srt: "subrip", vtt: "webvtt", ass: "ass" } as const;

export const CONVERT_SUBTITLES = operation({
  id: "ffmpeg.subtitles",
  family: "document",
  options: [targetOption(SUBTITLE_IDS), ENCODING],
  produces: (_, { to }) => to,
  needs: (_, { to }) => [encoder(SUBTITLE_ENCODERS[to])],
});

const PREVIEW = {
  options: [THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, FIT],
  produces: () => "png" as const,
  needs: () => [encoder("png"), filter("scale")],
} as const;

/** Each gives the picture that a thumbnail is made of: a frame that is not blank, a cover or a waveform. */
export const PREVIEW_VIDEO = operation({ ...PREVIEW, id: "ffmpeg.video_preview", family: "video" });
export const PREVIEW_AUDIO = operation({ ...PREVIEW, id: "ffmpeg.audio_preview", family: "audio" });

export const FFMPEG_OPERATIONS = [
  CONVERT_SUBTITLES,
  CONVERT_AUDIO,
  CONVERT_VIDEO,
  PREVIEW_AUDIO,
  PREVIEW_VIDEO,
] as const;

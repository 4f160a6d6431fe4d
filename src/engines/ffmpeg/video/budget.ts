import type { PictureCodec } from "../../../catalog/options/movie";
import type { VideoRequest } from "../plan";
import type { Probe, Stream } from "../probe";
import { codecOf } from "./encoder";
import { movieSize } from "./movie";
import { ratio } from "./size";

// How the bits that `max_mb` allows are shared out. Every rate is in kbit/s.

/** Below this, not even the smallest picture can be made out. */
export const LEAST_PICTURE_KILOBITS = 12;

const LEAST_SOUND_KILOBITS = 16;

/** mp3 has each of these too. */
const SOUND_STEPS = [320, 256, 192, 160, 128, 96, 80, 64, 48, 32, 24];

/** The most that all the sound tracks take together, unless that would be less than their least. */
const SOUND_SHARE = 0.2;

const SHORT_SIDES = [2160, 1440, 1080, 720, 540, 480, 360, 240, 180, 144];

/** With fewer bits for each pixel of each frame, a smaller picture looks better than a blocky one. */
const LEAST_BITS_PER_PIXEL: Record<PictureCodec, number> = {
  h264: 0.045,
  vp9: 0.04,
  h265: 0.03,
  av1: 0.025,
  mpeg4: 0.1,
};

/** A picture still looks like its source with this share of the bits. */
const SHARE_OF_SOURCE_BITS = 0.6;

/** Half of a higher frame rate still looks smooth. */
const SMOOTH_FPS = 47;

export function soundShare(totalKilobits: number, tracks: number): number {
  return SOUND_STEPS.find((step) => step * tracks <= totalKilobits * SOUND_SHARE) ?? LEAST_SOUND_KILOBITS;
}

/** A source that gets by on very few bits, as a screen recording does, needs its pixels more than it needs bits. */
function neededBitsPerPixel({ format }: Probe, stream: Stream, request: VideoRequest, fps: number): number {
  const bits = Number(stream.bit_rate) || (Number(format.size) * 8) / Number(format.duration);
  const own = bits / ((stream.width ?? 0) * (stream.height ?? 0) * fps) || Infinity;
  const usual = LEAST_BITS_PER_PIXEL[codecOf(request)];
  // MPEG-4 cannot make do with what a newer codec did.
  return codecOf(request) === "mpeg4" ? usual : Math.min(usual, own * SHARE_OF_SOURCE_BITS);
}

/** The size and frame rate that suit so few bits, where they must be lowered. What the request sets is left alone. */
export function loweredPicture(
  probe: Probe,
  stream: Stream,
  request: VideoRequest,
  kilobits: number,
): { width?: number; height?: number; fps?: number } {
  const { options } = request;
  const { width, height } = movieSize(stream, request);
  const own = ratio(stream.avg_frame_rate);
  // A browser's recording states its clock's rate, or none.
  const sourceFps = own && own <= 240 ? own : 30;
  const usualFps = options.fps ?? sourceFps;
  const pixelsPerSecond = (kilobits * 1000) / neededBitsPerPixel(probe, stream, request, sourceFps);
  if (width * height * usualFps <= pixelsPerSecond) return {};

  const fps = !options.fps && usualFps > SMOOTH_FPS ? usualFps / Math.round(usualFps / 30) : usualFps;
  const slower = fps < usualFps ? { fps } : {};
  const short = Math.min(width, height);
  const suited = short * Math.sqrt(pixelsPerSecond / (width * height * fps));
  const side = SHORT_SIDES.find((step) => step <= suited) ?? Math.min(...SHORT_SIDES);
  if (options.width || options.height || suited >= short || side >= short) return slower;
  return { ...slower, ...(width < height ? { width: side } : { height: side }) };
}

import type { Sharp } from "sharp";
import { checkResult } from "../budget";
import { checkFrames } from "../check";
import type { ImageJob } from "../job";
import { frameSize, keepsGeometry, planLayout } from "../layout";
import { type Animation, openPixels, type Picture, plainPicture, type Size, toRgba } from "../picture";
import { render } from "../render";
import { applyMetadata, encoderOf } from "./still";

const UINT16_MAX = 65_535;

/** As one strip, frames could not be turned, would change places in a flip, and would bleed into each other when scaled. */
async function renderEachFrame(animation: Animation, frame: Picture, canvas: Size, job: ImageJob): Promise<Sharp> {
  const { data } = await toRgba(await animation.open());
  const { width, height } = frame;
  const bytesIn = width * height * 4;
  const bytesOut = canvas.width * canvas.height * 4;
  const strip = new Uint8Array(bytesOut * animation.frames);
  for (let index = 0; index < animation.frames; index++) {
    const pixels = data.subarray(index * bytesIn, (index + 1) * bytesIn);
    const image = render(openPixels({ data: pixels, width, height, channels: 4 }), frame, job);
    strip.set((await toRgba(image)).data, index * bytesOut);
    job.progress(0.1 + (0.4 * (index + 1)) / animation.frames);
  }
  const whole = { data: strip, width: canvas.width, height: canvas.height * animation.frames, channels: 4 } as const;
  return openPixels(whole, canvas.height);
}

export async function writeAnimation(
  first: Picture,
  animation: Animation,
  target: "gif" | "webp",
  job: ImageJob,
): Promise<void> {
  const { pixelAspect, overlay } = first;
  const frame = { ...plainPicture(frameSize(first), true, first.open), pixelAspect, overlay };
  const layout = planLayout(frame, job.options);
  checkResult([layout.canvas], animation.frames, job);
  const asOneStrip =
    !animation.decodedByUs && !overlay && first.orientation === 1 && keepsGeometry(layout, job.options);
  const image = asOneStrip
    ? render(await animation.open(), { ...first, hasAlpha: true }, job)
    : await renderEachFrame(animation, frame, layout.canvas, job);
  applyMetadata(image, first, job);
  const { format, options } = encoderOf(target, job.options);
  const delay = animation.delays.map((milliseconds) => Math.min(milliseconds, UINT16_MAX));
  const timed = { ...options, delay, loop: Math.min(animation.loop, UINT16_MAX) };
  await image.toFormat(format, timed).toFile(job.output);
  await checkFrames(delay, layout.canvas, job);
  if (!asOneStrip && job.preserveMetadata && first.tagged && target === "webp") {
    job.warn("metadata_dropped", "An animation that is redrawn frame by frame loses its metadata.");
  }
}

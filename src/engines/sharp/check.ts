import { statSync } from "node:fs";
import { openImage } from "../../system/sharp";
import { withFileReader } from "./codecs/bytes";
import { readDirectories } from "./codecs/tiff";
import type { ImageJob } from "./job";
import { planLayout, sameSize } from "./layout";
import { type Picture, type Size, toRgba } from "./picture";

// Compares a result with what was planned for it. The result's pixels are never decoded again.

type CheckedJob = Pick<ImageJob, "output" | "warn">;

/** An empty picture is smaller than this in every target. */
const BLANK_FILE = { bytes: 4096, bytesPerPixel: 0.03 };
/** A drawing is looked at in small first, and in large only if that shows nothing. */
const PREVIEW_SIDES = [48, 1024];

export function checkSize(written: Size, planned: Size, { warn }: CheckedJob): void {
  if (sameSize(written, planned)) return;
  const sizes = `${written.width}x${written.height} pixels instead of ${planned.width}x${planned.height}`;
  warn("content_missing", `The result has ${sizes}.`);
}

export function checkTiffPages(planned: number, { output, warn }: CheckedJob): void {
  const written = withFileReader(output, readDirectories).length;
  if (written < planned) warn("content_missing", `The result has only ${written} of ${planned} pages.`);
}

export async function checkFrames(delays: readonly number[], planned: Size, job: CheckedJob): Promise<void> {
  const written = await openImage(job.output).metadata();
  checkSize(written, planned, job);
  const frames = written.pages ?? 1;
  if (frames >= delays.length) return;
  // WebP joins equal frames into a longer one, or into a still if all are equal.
  const duration = (times: readonly number[]): number => times.reduce((sum, time) => sum + time, 0);
  if (written.format === "webp" && (frames === 1 || duration(written.delay ?? []) >= duration(delays))) return;
  job.warn("content_missing", `The result has only ${frames} of ${delays.length} frames.`);
}

async function showsNothing(drawing: Picture, side: number): Promise<boolean> {
  const { data } = await toRgba((await drawing.open()).resize(side, side, { fit: "inside" }));
  const isTransparent = data.every((sample, index) => index % 4 !== 3 || sample === 0);
  // Shapes may well fill a drawing with one colour, but words cannot.
  return isTransparent || (drawing.draws === "text" && data.every((sample, index) => sample === data[index % 4]));
}

export async function checkNotBlank(
  drawing: Picture,
  job: CheckedJob & Pick<ImageJob, "options" | "target">,
): Promise<void> {
  if (!drawing.draws) return;
  const { width, height } = planLayout(drawing, job.options).canvas;
  const mayBeBlank = statSync(job.output).size < BLANK_FILE.bytes + width * height * BLANK_FILE.bytesPerPixel;
  // A pdf is drawn at more pixels than this layout has.
  if (!mayBeBlank && job.target !== "pdf") return;
  for (const side of PREVIEW_SIDES) {
    if (!(await showsNothing(drawing, side))) return;
  }
  job.warn("content_missing", `The result is blank, although the SVG has ${drawing.draws}.`);
}

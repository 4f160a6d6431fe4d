import type { OverlayOptions } from "sharp";
import { aboutAsset } from "../../../catalog/engine";
import { kindOfImage, layOutMark, type WatermarkOptions } from "../../../catalog/mark-layout";
import { channelsOf } from "../../../catalog/options/pictures";
import { chosenPages } from "../../../catalog/page-selection";
import { LOSSLESS_QUALITY } from "../../../system/image-encoders";
import type { WorkerJob } from "../../../system/own-workers";
import { convertImage } from "../convert";
import { explainFault } from "../faults";
import type { ImageJob, WatermarkRequest } from "../job";
import { frameSize, planLayout } from "../layout";
import { type Overlay, openPixels, type Picture, type Size, type Source, toRgba } from "../picture";
import { type DrawableMark, imageMark, textMark } from "./marks";

const TRANSPARENT = { r: 0, g: 0, b: 0, alpha: 0 };

async function overlayFor(canvas: Size, mark: DrawableMark, options: WatermarkOptions): Promise<Overlay> {
  // A page has no size of its own in pixels, so it fills the picture.
  const fillsPicture = mark.kind === "document" && options.position !== "tile";
  const wishes = { ...options, size: options.size ?? (fillsPicture ? 100 : undefined) };
  const { scale, angle, opacity, centres } = layOutMark(canvas, mark, wishes);
  const turned = await toRgba(openPixels(await mark.draw(scale)).rotate(-angle, { background: TRANSPARENT }));
  // Rounding can make it a pixel larger than the picture, which sharp would refuse.
  const fitted = openPixels(turned).resize(canvas.width, canvas.height, { fit: "inside", withoutEnlargement: true });
  const { data, width, height } = await toRgba(fitted);
  for (let at = 3; at < data.length; at += 4) data[at] = Math.round((data[at] ?? 0) * opacity);
  const copies = centres.map(
    ({ x, y }): OverlayOptions => ({
      input: Buffer.from(data.buffer, data.byteOffset, data.length),
      raw: { width, height, channels: 4 },
      left: Math.round(x - width / 2),
      top: Math.round(canvas.height - y - height / 2),
      blend: options.under ? "dest-over" : "over",
    }),
  );
  return { copies, isGrey: mark.kind === "text" && new Set(channelsOf(options.color)).size === 1 };
}

async function withMarks(
  source: Source,
  mark: DrawableMark,
  options: WatermarkOptions,
  job: ImageJob,
): Promise<Source> {
  const pages: Source["pages"] = [...source.pages];
  const overlays = new Map<string, Overlay>();
  let isHidden = false;
  for (const number of chosenPages(options, pages.length)) {
    const page = pages[number - 1] as Picture;
    const isAnimated = source.animation && (job.target === "gif" || job.target === "webp");
    const { canvas } = planLayout(isAnimated ? { ...page, ...frameSize(page) } : page, job.options);
    const size = `${canvas.width} ${canvas.height}`;
    const overlay = overlays.get(size) ?? (await overlayFor(canvas, mark, options));
    overlays.set(size, overlay);
    pages[number - 1] = { ...page, overlay };
    if (options.under) isHidden ||= !page.hasAlpha || (await (await page.open()).stats()).isOpaque;
  }
  if (isHidden) {
    job.warn(
      "mark_hidden",
      "The picture is opaque, which hides a mark under it. Leave out under, and set opacity instead.",
    );
  }
  if (pages.some(({ overlay, colour }) => overlay && colour === "cmyk")) {
    job.warn("color_approximate", "The picture was CMYK, and the marked one is sRGB.");
  }
  return { ...source, pages };
}

async function openMark(job: ImageJob & WorkerJob, { mark, asset }: WatermarkRequest): Promise<DrawableMark> {
  if (!asset) return textMark(mark.text ?? "", mark, job);
  const file = { input: job.inputs[1] ?? "", source: asset.format, kind: kindOfImage(asset.givenFormat) };
  const blameAsset = (error: unknown): never => {
    throw aboutAsset(asset.name, explainFault(error, asset.format));
  };
  const opened = await imageMark(file, job).catch(blameAsset);
  return { ...opened, draw: (scale) => opened.draw(scale).catch(blameAsset) };
}

/** A lossless WebP has its first picture in a VP8L chunk, and a lossy one in a "VP8 " chunk. */
async function isLosslessWebp(path: string): Promise<boolean> {
  const head = Buffer.from(await Bun.file(path).slice(0, 65_536).arrayBuffer());
  return /VP8[L ]|ALPH/.exec(head.toString("latin1"))?.[0] === "VP8L";
}

export async function watermarkImage(worker: WorkerJob, request: WatermarkRequest): Promise<void> {
  const { source, target } = request;
  const isLossless =
    target === "png" || target === "tiff" || (source === "webp" && (await isLosslessWebp(worker.input)));
  const options = isLossless ? { ...request.options, quality: LOSSLESS_QUALITY } : request.options;
  const job = { ...worker, ...request, options };
  const mark = await openMark(job, request);
  await convertImage({ ...job, addOverlays: (read) => withMarks(read, mark, request.mark, job) });
  if (source !== target) job.warn("format_changed", `${source} cannot be written, so the marked picture is ${target}.`);
}

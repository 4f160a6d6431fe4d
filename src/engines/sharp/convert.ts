import { LOSSLESS_QUALITY } from "../../system/image-encoders";
import { checkBudget } from "./budget";
import { checkNotBlank } from "./check";
import type { ImageJob } from "./job";
import { hasOblongPixels } from "./layout";
import type { Picture, Source } from "./picture";
import { readSource } from "./read";
import { isHarmlessJpegWarning } from "./read/native";
import { holdsDeepColour } from "./render";
import { writeAnimation } from "./write/animation";
import { writeIcon } from "./write/icon";
import { writeJpegXl } from "./write/jpeg-xl";
import { writeStill } from "./write/still";
import { writeTiff } from "./write/tiff";
import { writeWithinSize } from "./write/within-size";

/** Decides whether a page's oblong pixels are made square, and gives it the resolution that it then has. */
function shapedForTarget(page: Picture, { source, target, options, addOverlays }: ImageJob): Picture {
  const { dpi, pixelAspect = 1 } = page;
  if (!dpi || !hasOblongPixels(page)) return page;
  // tiff and pdf state both resolutions, so a fax keeps its pixels in them, unless a mark would be stretched with them.
  const keepsResolution = !addOverlays && !options.dpi && !options.width && !options.height;
  if (source === "tiff" && (target === "tiff" || target === "pdf") && keepsResolution) {
    return { ...page, pixelAspect: undefined };
  }
  // libvips gives only the resolution along the stored rows, which is `x` unless the picture lies on its side.
  const isSideways = dpi.x === dpi.y && page.orientation > 4;
  const finest = Math.round(dpi.x * Math.max(isSideways ? 1 / pixelAspect : pixelAspect, 1));
  return { ...page, dpi: { x: finest, y: finest } };
}

async function write({ pages, animation }: Source, job: ImageJob): Promise<void> {
  const [first] = pages;
  if (job.target === "pdf") return (await import("./write/pdf")).writePdf(pages, job);
  if (job.target === "tiff") return writeTiff(pages, job);
  if (job.target === "jxl") return writeJpegXl(first, job);
  if (job.target === "ico") return writeIcon(first, job);
  if (animation && (job.target === "gif" || job.target === "webp")) {
    return writeAnimation(first, animation, job.target, job);
  }
  return writeStill(first, job.target, job);
}

function warnOfLosses({ pages, animation }: Source, job: ImageJob): void {
  const { target, warn } = job;
  if (animation && target !== "gif" && target !== "webp") {
    warn("frames_dropped", `Only the first of ${animation.frames} frames was kept. gif and webp keep an animation.`);
  }
  if (pages.length > 1 && target !== "tiff" && target !== "pdf") {
    warn("pages_dropped", `Only the first of ${pages.length} pages was kept. tiff and pdf keep every page.`);
  }
  if (pages[0].bits === 16 && job.options.quality === LOSSLESS_QUALITY && !holdsDeepColour(target)) {
    warn("depth_reduced", "The picture was reduced to 8 bits a channel. png, tiff and jxl keep 16.");
  }
  if (pages[0].hadWiderSamples && job.options.quality === LOSSLESS_QUALITY && holdsDeepColour(target)) {
    warn("depth_reduced", "The picture's float, signed or 32-bit samples became 16-bit whole numbers.");
  }
  if (job.preserveMetadata && pages[0].tagged && (target === "gif" || target === "ico")) {
    warn("metadata_dropped", `${target} cannot hold the picture's metadata.`);
  }
}

/** Does something with a picture that has been read and found small enough. */
export type Writer = (source: Source, job: ImageJob) => Promise<void>;

/** Writes `job.output`, checks it, and warns of what it lacks. */
export const writeSource: Writer = async (source, job) => {
  const ready = (await job.addOverlays?.(source)) ?? source;
  const { maxKb } = job.options;
  await (maxKb ? writeWithinSize(maxKb, job, (attempt) => write(ready, attempt)) : write(ready, job));
  await checkNotBlank(source.pages[0], job);
  warnOfLosses(source, job);
};

async function readAndWrite(
  job: ImageJob,
  writer: Writer,
  { ignoreJpegWarnings }: { ignoreJpegWarnings: boolean },
): Promise<void> {
  const whole = await readSource({ ...job, deepColour: holdsDeepColour(job.target), ignoreJpegWarnings });
  const source: Source = job.firstPictureOnly ? { pages: [whole.pages[0]] } : whole;
  const rasters = source.pages.filter((page) => !page.vector);
  checkBudget("The image", rasters, source.animation?.frames ?? 1, job.maxMegapixels);
  job.progress(0.1);
  const [first, ...others] = source.pages;
  const pages: Source["pages"] = [shapedForTarget(first, job), ...others.map((page) => shapedForTarget(page, job))];
  await writer({ ...source, pages }, job);
}

export async function convertImage(job: ImageJob, writer = writeSource): Promise<void> {
  try {
    await readAndWrite(job, writer, { ignoreJpegWarnings: false });
  } catch (error) {
    if (job.source !== "jpg" || !isHarmlessJpegWarning(error)) throw error;
    await readAndWrite(job, writer, { ignoreJpegWarnings: true });
  }
}

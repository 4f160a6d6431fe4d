import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { outputTooLarge } from "../../../system/worker-programs";
import { type PageRun, pageRuns } from "../selection";
import type { PageFormat } from "./page-image";
import { type Box, layOutInBox, type Size } from "./page-layout";
import { type Poppler, popplerFor, spanArguments } from "./poppler";
import { damaged } from "./qpdf";

export type Rendering = {
  pages: number[];
  format: PageFormat;
  dpi: number;
  /** For a single page: the size to draw it at, whatever `dpi` says. */
  box?: Box;
  /** For several pages: the pixels along the longer side of each, whatever `dpi` says. */
  longestSide?: number;
  /** Whether the picture is to state no resolution. */
  omitsDpi?: boolean;
  quality: number;
  grayscale: boolean;
  threads: number;
  maxMegapixels: number;
};

const POINTS_PER_INCH = 72;
const LONGEST_SIDE = { png: 1_000_000, jpg: 65_500, webp: 16_383 };
/** One run of pdftoppm draws about this much before it is encoded and deleted. */
const BATCH_MEGAPIXELS = 20;
const BATCH_PAGES = 16;
const MEGAPIXELS_AT_ONCE = 200;

/** The sizes of the pages in points, as a viewer shows them. */
async function pageSizes(poppler: Poppler, input: string, pages: number[]): Promise<(page: number) => Size> {
  const first = pages.reduce((a, b) => Math.min(a, b));
  const last = pages.reduce((a, b) => Math.max(a, b));
  const sizes = new Map<number, Size>();
  await poppler(["pdfinfo", ...spanArguments({ first, last }), input], (line) => {
    const [, page, width, height] = /^Page +(\d+) size: +(\S+) x (\S+) pts/.exec(line) ?? [];
    if (page) sizes.set(Number(page), { width: Number(width), height: Number(height) });
    const turned = Number(/^Page +(\d+) rot: +(?:90|270)$/.exec(line)?.[1]);
    const stored = sizes.get(turned);
    if (stored) sizes.set(turned, { width: stored.height, height: stored.width });
  });
  return (page) => {
    const size = sizes.get(page);
    if (!size?.width || !size.height) throw damaged();
    return size;
  };
}

/** Refuses a page that is too large, and returns its megapixels. */
function measure(page: number, { width, height }: Size, { format, maxMegapixels, box }: Rendering): number {
  const megapixels = (width * height) / 1e6;
  const advice = box ? "Set a smaller width or height." : "Lower dpi.";
  const refusal = (limit: string): ConvertdError =>
    new ConvertdError("limit_exceeded", `Page ${page} would be ${width} x ${height} pixels, ${limit}. ${advice}`);
  if (megapixels > maxMegapixels) throw refusal(`over the server's limit of ${maxMegapixels} megapixels`);
  if (Math.max(width, height) > LONGEST_SIDE[format]) throw refusal(`and ${format} holds ${LONGEST_SIDE[format]}`);
  return megapixels;
}

/** The most pixels that a page of this size in points is drawn with. */
function drawnSize({ width, height }: Size, { dpi, longestSide }: Rendering): Size {
  if (longestSide) return { width: longestSide, height: longestSide };
  return { width: Math.ceil((width * dpi) / POINTS_PER_INCH), height: Math.ceil((height * dpi) / POINTS_PER_INCH) };
}

/** Raw pixels, because poppler's own PNG writer takes ten times as long as the drawing. */
async function renderRun(poppler: Poppler, job: WorkerJob, rendering: Rendering, run: PageRun): Promise<Buffer[]> {
  const { encodePage } = await import("./page-image");
  const folder = await mkdtemp(join(job.folder, "pages-"));
  const { dpi, longestSide } = rendering;
  const size = longestSide ? ["-scale-to", `${longestSide}`, "-thinlinemode", "shape"] : ["-r", `${dpi}`];
  const look = ["-cropbox", ...size, ...(rendering.grayscale ? ["-gray"] : [])];
  await poppler(["pdftoppm", ...look, ...spanArguments(run), job.input, join(folder, "page")]);
  const names = (await readdir(folder)).sort();
  if (names.length !== run.last - run.first + 1) throw damaged();
  const images: Buffer[] = [];
  for (const name of names) {
    images.push(await encodePage(await readFile(join(folder, name)), rendering));
  }
  await rm(folder, { recursive: true });
  return images;
}

/** Yields the pages in order, while a bounded number of later ones are drawn and encoded. */
async function* drawPages(job: WorkerJob, rendering: Rendering): AsyncGenerator<Buffer> {
  const poppler = popplerFor(job);
  const sizeOf = await pageSizes(poppler, job.input, rendering.pages);
  const megapixels = rendering.pages.map((page) => measure(page, drawnSize(sizeOf(page), rendering), rendering));
  const largest = megapixels.reduce((a, b) => Math.max(a, b));
  const lanes = Math.max(1, Math.min(rendering.threads + 1, Math.floor(MEGAPIXELS_AT_ONCE / largest)));
  const batch = Math.min(
    BATCH_PAGES,
    Math.floor(BATCH_MEGAPIXELS / largest),
    Math.ceil(rendering.pages.length / lanes),
  );
  const running: Promise<Buffer[]>[] = [];
  try {
    for (const run of pageRuns(rendering.pages, batch)) {
      const images = renderRun(poppler, job, rendering, run);
      // Its failure is thrown when its turn comes.
      images.catch(() => undefined);
      if (running.push(images) === lanes) yield* (await running.shift()) ?? [];
    }
    while (running.length > 0) yield* (await running.shift()) ?? [];
  } finally {
    // Nothing may still be writing when the worker takes its next job.
    await Promise.allSettled(running);
  }
}

/** Draws just the pixels that the box shows. A crop keeps the top of the page, where its title is. */
async function drawInBox(job: WorkerJob, rendering: Rendering, box: Box): Promise<Buffer> {
  const { encodePage } = await import("./page-image");
  const poppler = popplerFor(job);
  const [page = 1] = rendering.pages;
  const points = (await pageSizes(poppler, job.input, [page]))(page);
  const { scaled, canvas } = layOutInBox(points, box);
  // poppler misplaces a turned page whose two resolutions differ, so a page is stretched after it is drawn.
  const stretches = box.fit === "fill";
  const width = stretches ? scaled.width : Math.min(scaled.width, canvas.width);
  const height = stretches ? scaled.height : Math.min(scaled.height, canvas.height);
  measure(page, stretches ? scaled : canvas, rendering);
  // The larger of the two leaves no half-covered row of pixels at an edge.
  const resolution = Math.max(scaled.width / points.width, scaled.height / points.height) * POINTS_PER_INCH;
  const area = ["-x", `${(scaled.width - width) >> 1}`, "-y", "0", "-W", `${width}`, "-H", `${height}`];
  const look = ["-cropbox", "-r", resolution.toFixed(9), ...(rendering.grayscale ? ["-gray"] : [])];
  // Otherwise every hairline is a whole pixel wide, and a small picture of a table is mostly lines.
  const lines = ["-thinlinemode", "shape"];
  const stem = join(job.folder, "page");
  const span = spanArguments({ first: page, last: page });
  await poppler(["pdftoppm", ...look, ...lines, ...area, ...span, "-singlefile", job.input, stem]);
  const pixels = await readFile(`${stem}.${rendering.grayscale ? "pgm" : "ppm"}`);
  const dpi = rendering.omitsDpi ? undefined : Math.max(1, Math.round(resolution));
  return encodePage(pixels, { ...rendering, dpi, canvas, stretches });
}

export async function renderPage(job: WorkerJob, rendering: Rendering): Promise<void> {
  if (rendering.box) return writeFile(job.output, await drawInBox(job, rendering, rendering.box));
  for await (const image of drawPages(job, rendering)) await writeFile(job.output, image);
}

/** Writes each page under its position in `pages`, from 0. `maxBytes` is for all of them together. */
export async function renderPages(job: WorkerJob, rendering: Rendering & { maxBytes: number }): Promise<void> {
  let done = 0;
  let bytes = 0;
  for await (const image of drawPages(job, rendering)) {
    bytes += image.length;
    if (bytes > rendering.maxBytes) throw outputTooLarge();
    await writeFile(join(job.outputFolder, `${done}.${rendering.format}`), image);
    job.progress(++done / rendering.pages.length);
  }
}

import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { type PageRun, pageRuns } from "../selection";
import type { PageFormat } from "./page-image";
import { type Poppler, popplerFor, spanArguments } from "./poppler";
import { outputTooLarge } from "./program";
import { damaged } from "./qpdf";

export type Rendering = {
  pages: number[];
  format: PageFormat;
  dpi: number;
  quality: number;
  grayscale: boolean;
  threads: number;
  maxMegapixels: number;
};

const LONGEST_SIDE = { png: 1_000_000, jpg: 65_500, webp: 16_383 };
/** One run of pdftoppm draws about this much before it is encoded and deleted. */
const BATCH_MEGAPIXELS = 20;
const BATCH_PAGES = 16;
const MEGAPIXELS_AT_ONCE = 200;

/** Refuses a page that is too large before any is drawn, and returns the largest one's megapixels. */
async function measure(poppler: Poppler, input: string, rendering: Rendering): Promise<number> {
  const { pages, dpi, format, maxMegapixels } = rendering;
  const first = pages.reduce((a, b) => Math.min(a, b));
  const last = pages.reduce((a, b) => Math.max(a, b));
  const sizes = new Map<number, number[]>();
  await poppler(["pdfinfo", ...spanArguments({ first, last }), input], (line) => {
    const [, page, ...points] = /^Page +(\d+) size: +(\S+) x (\S+) pts/.exec(line) ?? [];
    const pixels = points.map((side) => Math.ceil((Number(side) * dpi) / 72));
    if (page) sizes.set(Number(page), pixels);
  });
  return pages.reduce((largest, page) => {
    const [width, height] = sizes.get(page) ?? [];
    if (!width || !height) throw damaged();
    const megapixels = (width * height) / 1e6;
    const refusal = (limit: string): ConvertdError =>
      new ConvertdError("limit_exceeded", `Page ${page} would be ${width} x ${height} pixels, ${limit}. Lower dpi.`);
    if (megapixels > maxMegapixels) throw refusal(`over the server's limit of ${maxMegapixels} megapixels`);
    if (Math.max(width, height) > LONGEST_SIDE[format]) throw refusal(`and ${format} holds ${LONGEST_SIDE[format]}`);
    return Math.max(largest, megapixels);
  }, 0);
}

/** Raw pixels, because poppler's own PNG writer takes ten times as long as the drawing. */
async function renderRun(poppler: Poppler, job: WorkerJob, rendering: Rendering, run: PageRun): Promise<Buffer[]> {
  const { encodePage } = await import("./page-image");
  const folder = await mkdtemp(join(job.folder, "pages-"));
  const look = ["-cropbox", "-r", `${rendering.dpi}`, ...(rendering.grayscale ? ["-gray"] : [])];
  await poppler(["pdftoppm", ...look, ...spanArguments(run), job.input, join(folder, "page")]);
  const names = (await readdir(folder)).sort();
  if (names.length !== run.last - run.first + 1) throw damaged();
  const images: Buffer[] = [];
  for (const name of names) {
    images.push(
      await encodePage(await readFile(join(folder, name)), rendering.format, rendering.quality, rendering.dpi),
    );
  }
  await rm(folder, { recursive: true });
  return images;
}

/** Yields the pages in order, while a bounded number of later ones are drawn and encoded. */
async function* drawPages(job: WorkerJob, rendering: Rendering): AsyncGenerator<Buffer> {
  const poppler = popplerFor(job);
  const largest = await measure(poppler, job.input, rendering);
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

export async function renderPage(job: WorkerJob, rendering: Rendering): Promise<void> {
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

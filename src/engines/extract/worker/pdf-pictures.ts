import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import type { WorkerJob } from "../../../system/own-workers";
import { refuseAbnormalExit, runProgram } from "../../../system/worker-programs";
import type { Block } from "./content";

/** Anything thinner, in pixels, is a rule or a fill. */
const SMALLEST_SIDE = 8;
const MAX_TOTAL_MB = 512;
const POINTS_PER_INCH = 72;
/** A picture that covers this much of its page is a scan, whose words are in the text, or a background. */
const SHARE_OF_WHOLE_PAGE = 0.7;

/** `number` counts all that pdfimages lists. `object` is the same wherever one picture is drawn. */
type Listed = { page: number; number: number; object: string; squarePoints: number };

async function poppler(program: string, ...args: string[]): Promise<string[]> {
  const printed: string[] = [];
  const exit = await runProgram([program, ...args], { onLine: (line) => printed.push(line) });
  refuseAbnormalExit(program, exit);
  return printed;
}

async function listPictures(pdf: string): Promise<Listed[]> {
  return (await poppler("pdfimages", "-q", "-list", pdf)).flatMap((line) => {
    const columns = line.trim().split(/\s+/);
    const [page, number, type, width, height] = columns;
    if (type !== "image" || Math.min(Number(width), Number(height)) < SMALLEST_SIDE) return [];
    // A picture that lies within its page's instructions has one column for its object, and any other has two.
    const [across, down] = columns.slice(-4, -2).map(Number);
    const squareInches = (Number(width) * Number(height)) / (Number(across) * Number(down));
    const object = columns[10] === "[inline]" ? `inline ${number}` : String(columns[10]);
    return { page: Number(page), number: Number(number), object, squarePoints: squareInches * POINTS_PER_INCH ** 2 };
  });
}

/** How many different pictures the pages show, without those that are a whole page. */
export async function countPicturesOfPdf(pdf: string): Promise<number> {
  const pictures = await listPictures(pdf);
  const lastPage = pictures.at(-1)?.page;
  if (!lastPage) return 0;
  const areas = new Map<number, number>();
  for (const line of await poppler("pdfinfo", "-l", String(lastPage), pdf)) {
    const [, page = 1, width, height] = /^Page +(\d+)? *size: +(\S+) x (\S+) pts/.exec(line) ?? [];
    if (width) areas.set(Number(page), Number(width) * Number(height));
  }
  const isWholePage = ({ page, squarePoints }: Listed): boolean =>
    squarePoints >= Number(areas.get(page)) * SHARE_OF_WHOLE_PAGE;
  return new Set(pictures.filter((picture) => !isWholePage(picture)).map(({ object }) => object)).size;
}

/** Gives a paragraph for each picture, by its page counted from 0. A JPEG keeps its bytes, and the others become PNG. */
export async function picturesOfPdf(job: WorkerJob, pdf: string): Promise<Map<number, Block[]>> {
  const folder = join(job.folder, "pdf-pictures");
  mkdirSync(folder);
  await poppler("pdfimages", "-q", "-png", "-j", pdf, join(folder, "n"));
  const files = new Map(readdirSync(folder).map((name) => [Number(/\d+/.exec(name)?.[0]), name]));
  const byPage = new Map<number, Block[]>();
  let totalBytes = 0;
  for (const { page, number } of await listPictures(pdf)) {
    const name = files.get(number);
    totalBytes += name ? statSync(join(folder, name)).size : 0;
    if (totalBytes > MAX_TOTAL_MB * MB) {
      throw new ConvertdError("limit_exceeded", `The PDF's pictures exceed ${MAX_TOTAL_MB} MB. Set page_range.`);
    }
    const file = name && { bytes: readFileSync(join(folder, name)), extension: name.split(".")[1] };
    const blocks = byPage.get(page - 1) ?? [];
    blocks.push({ kind: "paragraph", content: [{ kind: "picture", alt: "", ...file }] });
    byPage.set(page - 1, blocks);
  }
  return byPage;
}

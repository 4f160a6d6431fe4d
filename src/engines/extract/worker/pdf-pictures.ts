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

/** Gives a paragraph for each picture, by its page counted from 0. A JPEG keeps its bytes, and the others become PNG. */
export async function picturesOfPdf(job: WorkerJob, pdf: string): Promise<Map<number, Block[]>> {
  const folder = join(job.folder, "pdf-pictures");
  mkdirSync(folder);

  async function pdfimages(...args: string[]): Promise<string[]> {
    const printed: string[] = [];
    const exit = await runProgram(["pdfimages", "-q", ...args], { onLine: (line) => printed.push(line) });
    refuseAbnormalExit("pdfimages", exit);
    return printed;
  }

  const listed = (await pdfimages("-list", pdf)).map((line) => line.trim().split(/\s+/));
  await pdfimages("-png", "-j", pdf, join(folder, "n"));
  const files = new Map(readdirSync(folder).map((name) => [Number(/\d+/.exec(name)?.[0]), name]));
  const byPage = new Map<number, Block[]>();
  let totalBytes = 0;
  for (const [page, number, type, width, height] of listed) {
    if (type !== "image" || Math.min(Number(width), Number(height)) < SMALLEST_SIDE) continue;
    const name = files.get(Number(number));
    totalBytes += name ? statSync(join(folder, name)).size : 0;
    if (totalBytes > MAX_TOTAL_MB * MB) {
      throw new ConvertdError("limit_exceeded", `The PDF's pictures exceed ${MAX_TOTAL_MB} MB. Set page_range.`);
    }
    const file = name && { bytes: readFileSync(join(folder, name)), extension: name.split(".")[1] };
    const blocks = byPage.get(Number(page) - 1) ?? [];
    blocks.push({ kind: "paragraph", content: [{ kind: "picture", alt: "", ...file }] });
    byPage.set(Number(page) - 1, blocks);
  }
  return byPage;
}

import { closeSync, openSync, writeFileSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { pageRuns, pagesInWords } from "../selection";
import { popplerFor, spanArguments } from "./poppler";

const LIGATURES = /[\uFB00-\uFB06]/g;

export async function extractText(job: WorkerJob, { pages }: { pages: number[] }): Promise<void> {
  const poppler = popplerFor(job);
  const file = openSync(job.output, "w");
  const withText = new Set<number>();
  let done = 0;
  try {
    for (const run of pageRuns(pages)) {
      await poppler(["pdftotext", "-enc", "UTF-8", ...spanArguments(run), job.input, "-"], (line) => {
        // A form feed ends each page.
        line.split("\f").forEach((part, at) => {
          if (at > 0) job.progress(Math.min(1, ++done / pages.length));
          if (/\S/.test(part)) withText.add(done);
        });
        const text = line.replaceAll("\f", "").replace(LIGATURES, (ligature) => ligature.normalize("NFKC"));
        writeFileSync(file, `${text}\n`);
      });
    }
  } finally {
    closeSync(file);
  }
  if (withText.size === 0) {
    const message = "These pages hold no text. A scan is only pictures of text, and needs OCR first.";
    throw new ConvertdError("nothing_to_convert", message);
  }
  const without = pages.length - withText.size;
  if (without > 0) job.warn("pages_without_text", `No text was found on ${pagesInWords(without)}: blank or scanned.`);
}

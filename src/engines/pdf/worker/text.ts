import { closeSync, openSync, writeFileSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { pageRuns, pagesInWords } from "../selection";
import { popplerFor, spanArguments } from "./poppler";

const LIGATURES = /[\uFB00-\uFB06]/g;

/** What poppler gives for the letters of a font that does not say which letters they are. */
const UNREADABLE = /[^\P{Cc}\s]|[\p{Co}\uFFFD]/gu;
/** Bullets and the pieces of large brackets are often such letters, so a few mean nothing. */
const UNREADABLE_TO_WARN = { count: 10, share: 0.2 };

export async function extractText(
  job: WorkerJob,
  { pages, placeholder }: { pages: number[]; placeholder?: string },
): Promise<void> {
  const poppler = popplerFor(job);
  const file = openSync(job.output, "w");
  const withText = new Set<number>();
  let done = 0;
  let characters = 0;
  let unreadable = 0;
  try {
    for (const run of pageRuns(pages)) {
      await poppler(["pdftotext", "-enc", "UTF-8", ...spanArguments(run), job.input, "-"], (line) => {
        // A form feed ends each page.
        line.split("\f").forEach((part, at) => {
          if (at > 0) job.progress(Math.min(1, ++done / pages.length));
          if (/\S/.test(part)) withText.add(done);
        });
        const text = line.replaceAll("\f", "").replace(LIGATURES, (ligature) => ligature.normalize("NFKC"));
        characters += text.replace(/\s/g, "").length;
        unreadable += text.match(UNREADABLE)?.length ?? 0;
        writeFileSync(file, `${text}\n`);
      });
    }
  } finally {
    closeSync(file);
  }
  if (withText.size === 0) {
    if (placeholder) throw new ConvertdError("unsupported_input", placeholder);
    const message = "These pages hold no text. A scan is only pictures of text, and needs OCR first.";
    throw new ConvertdError("nothing_to_convert", message);
  }
  if (unreadable >= UNREADABLE_TO_WARN.count && unreadable >= characters * UNREADABLE_TO_WARN.share) {
    const share = Math.round((100 * unreadable) / characters);
    job.warn(
      "content_missing",
      `${share}% of the text is unreadable: the PDF's fonts do not say which letters they draw.`,
    );
  }
  const without = pages.length - withText.size;
  if (without > 0) job.warn("pages_without_text", `No text was found on ${pagesInWords(without)}: blank or scanned.`);
}

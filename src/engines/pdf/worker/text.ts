import { closeSync, openSync, writeFileSync } from "node:fs";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";
import { EditedPdf } from "../edit/worker/edited-pdf";
import { findScans, MOST_STAMP_LETTERS, type Recognition, readScans, type Scan } from "../ocr/worker/scans";
import { plainText } from "../ocr/worker/words";
import { listPages, pageRuns, pagesInWords } from "../selection";
import { popplerFor, spanArguments } from "./poppler";

const LIGATURES = /[\uFB00-\uFB06]/g;

/** What poppler gives for the letters of a font that does not say which letters they are. */
const UNREADABLE = /[^\P{Cc}\s]|[\p{Co}\uFFFD]/gu;
/** Bullets and the pieces of large brackets are often such letters, so a few mean nothing. */
const UNREADABLE_TO_WARN = { count: 10, share: 0.2 };

type Wanted = { pages: number[]; placeholder?: string; marksPages?: boolean };

/** What a result holds. `letters` is by the number of the page, and counts no recognised text. */
type Tally = { letters: Map<number, number>; unreadable: number };

/** Writes the pages' own text, each followed by what `recognised` has for it. */
async function writeText(
  job: WorkerJob,
  { pages, marksPages }: Wanted,
  recognised?: ReadonlyMap<number, string>,
): Promise<Tally> {
  const poppler = popplerFor(job);
  const file = openSync(job.output, "w");
  const tally: Tally = { letters: new Map(pages.map((page) => [page, 0])), unreadable: 0 };
  let done = 0;
  let letters = 0;

  function endPage(): void {
    const page = pages[done++] ?? 0;
    tally.letters.set(page, letters);
    letters = 0;
    if (recognised?.has(page)) writeFileSync(file, `${recognised.get(page)}\n\n`);
    if (marksPages) writeFileSync(file, "\f");
    if (!recognised) job.progress(Math.min(1, done / pages.length));
  }

  try {
    for (const run of pageRuns(pages)) {
      await poppler(["pdftotext", "-enc", "UTF-8", ...spanArguments(run), job.input, "-"], (line) => {
        // A form feed ends each page.
        const parts = line.replace(LIGATURES, (ligature) => ligature.normalize("NFKC")).split("\f");
        for (const [at, part] of parts.entries()) {
          if (at > 0) endPage();
          letters += part.replace(/\s/g, "").length;
          tally.unreadable += part.match(UNREADABLE)?.length ?? 0;
          writeFileSync(file, at === parts.length - 1 ? `${part}\n` : part);
        }
      });
    }
  } finally {
    closeSync(file);
  }
  return tally;
}

function warnOfUnreadableText(job: WorkerJob, { letters, unreadable }: Tally): void {
  const characters = letters.values().reduce((sum, count) => sum + count, 0);
  if (unreadable < UNREADABLE_TO_WARN.count || unreadable < characters * UNREADABLE_TO_WARN.share) return;
  const share = Math.min(100, Math.round((100 * unreadable) / characters));
  job.warn(
    "content_missing",
    `${share}% of the text is unreadable: the PDF's fonts do not say which letters they draw.`,
  );
}

function noText({ placeholder }: Wanted, message: string): ConvertdError {
  return placeholder
    ? new ConvertdError("unsupported_input", placeholder)
    : new ConvertdError("nothing_to_convert", message);
}

/** With `findsScans` it returns the pages that need OCR. If there are any, `extractTextWithScans` must follow. */
export async function extractText(job: WorkerJob, wanted: Wanted & { findsScans: boolean }): Promise<Scan[]> {
  const tally = await writeText(job, wanted);
  if (wanted.findsScans && tally.letters.values().some((count) => count <= MOST_STAMP_LETTERS)) {
    const scans = await findScans(await EditedPdf.open(job.input, job.folder), tally.letters);
    if (scans.length > 0) return scans;
  }
  const without = [...tally.letters.values()].filter((count) => count === 0).length;
  if (without === tally.letters.size) {
    throw noText(wanted, "These pages hold no text. To read a scan, the server must install tesseract-ocr.");
  }
  warnOfUnreadableText(job, tally);
  if (without > 0) job.warn("pages_without_text", `No text was found on ${pagesInWords(without)}: blank or scanned.`);
  return [];
}

export async function extractTextWithScans(
  job: WorkerJob,
  wanted: Wanted & { scans: Scan[]; recognition: Recognition },
): Promise<void> {
  const pdf = await EditedPdf.open(job.input, job.folder);
  const recognised = new Map<number, string>();
  const illegible = await readScans(pdf, wanted.scans, { ...job, ...wanted.recognition }, ({ number }, reading) => {
    recognised.set(number, plainText(reading.paragraphs));
  });
  if (illegible.length === new Set(wanted.pages).size) {
    throw noText(wanted, `No legible text was found. It was looked for in ${wanted.recognition.languages}.`);
  }
  warnOfUnreadableText(job, await writeText(job, wanted, recognised));
  if (illegible.length > 0) job.warn("pages_without_text", `Nothing legible was found on ${listPages(illegible)}.`);
}

import { ConvertdError } from "../../../core/errors";
import { decodeText, holdsText } from "../../../readers/decode-text";
import { linkOpener } from "../../../readers/html/linked-files";
import { printablePage } from "../../../readers/html/page";
import { showsText } from "../../../readers/html/shown";
import { declaredCharset } from "../../../readers/page";
import { printableText } from "../../../readers/printable-text";
import type { WorkerJob } from "../../../system/own-workers";
import { loadSharp } from "../../../system/sharp";

const MAX_PAGE_MB = 128;

type PlainSettings = { encoding?: string; enoughCharacters?: number; allow_blank: boolean };

export async function preparePlainText(
  job: WorkerJob,
  { encoding, enoughCharacters = Number.POSITIVE_INFINITY, allow_blank: allowBlank }: PlainSettings,
): Promise<void> {
  const writer = Bun.file(job.output).writer();
  let left = enoughCharacters;
  try {
    for await (const text of printableText({ ...job, allowBlank }, encoding)) {
      await writer.write(text.slice(0, left));
      left -= text.length;
      if (left <= 0) break;
    }
  } finally {
    await writer.end();
  }
}

type PageSettings = { encoding?: string; allowBlank: boolean; maxMegapixels: number; fileNames: string[] };

export async function preparePage(job: WorkerJob, settings: PageSettings): Promise<void> {
  const { encoding, allowBlank, maxMegapixels, fileNames } = settings;
  if (Bun.file(job.input).size > MAX_PAGE_MB * 2 ** 20) {
    throw new ConvertdError("limit_exceeded", `HTML files may have at most ${MAX_PAGE_MB} MB.`);
  }
  let text = "";
  for await (const chunk of printableText({ ...job, allowBlank }, encoding, await declaredCharset(job.input)))
    text += chunk;
  const open = linkOpener(job.inputs, fileNames);
  await Bun.write(job.output, await printablePage(text, job.warn, { maxMegapixels, loadSharp }, open, allowBlank));
}

/** In a web page, markup and scripts do not count. Only as much of a page is read as could be converted. */
export async function hasText(job: WorkerJob, { isHtml }: { isHtml: boolean }): Promise<boolean> {
  if (!isHtml) return holdsText(job.input, /[^\s\p{Cc}]/u);
  let html = "";
  try {
    for await (const chunk of (await decodeText(job.input)).chunks) {
      html += chunk;
      if (html.length > MAX_PAGE_MB * 2 ** 20) break;
    }
  } catch (error) {
    if (!(error instanceof ConvertdError)) throw error;
    // Markup can still be told from text when some bytes are not valid.
    html = await Bun.file(job.input)
      .slice(0, MAX_PAGE_MB * 2 ** 20)
      .text();
  }
  return showsText(html);
}

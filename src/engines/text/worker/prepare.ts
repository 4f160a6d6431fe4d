import { ConvertdError } from "../../../core/errors";
import { decodeText, holdsText } from "../../../readers/decode-text";
import { printablePage, showsText } from "../../../readers/html/page";
import { declaredCharset } from "../../../readers/page";
import type { WorkerJob } from "../../../system/own-workers";
import { loadSharp } from "../../../system/sharp";
import { markdownToHtml } from "./markdown";

const MAX_PAGE_MB = 128;

/** Text with LF line ends, and without the control codes and terminal colours that no document can hold. */
async function* printable(job: WorkerJob, encoding?: string, declared?: string): AsyncGenerator<string> {
  let afterReturn = false;
  let blank = true;
  let removed = 0;
  let length = 0;
  for await (const chunk of (await decodeText(job.input, encoding, declared)).chunks) {
    const lines: string = afterReturn ? chunk.replace(/^\n/, "") : chunk;
    afterReturn = chunk.endsWith("\r");
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
    const plain = lines.replace(/\r\n?|[\v\x85\u2028\u2029]/g, "\n").replace(/\x1b\[[\d;]*[mK]|\x1a$/g, "");
    const text = plain.replace(/(?![\t\n\f])[\p{Cc}\uFFFE\uFFFF]/gu, "");
    removed += plain.length - text.length;
    length += plain.length;
    blank &&= !/\S/.test(text);
    yield text;
  }
  if (removed > 8 && removed > length / 20) {
    throw new ConvertdError("corrupt_input", "The file holds binary data, not text. If it is text, set encoding.");
  }
  if (blank) throw new ConvertdError("nothing_to_convert", "The file holds no text.");
  if (removed > 0) job.warn("input_repaired", `Control characters that cannot be printed were removed: ${removed}.`);
}

export async function preparePlainText(job: WorkerJob, { encoding }: { encoding?: string }): Promise<void> {
  const writer = Bun.file(job.output).writer();
  try {
    for await (const text of printable(job, encoding)) await writer.write(text);
  } finally {
    await writer.end();
  }
}

type PageSettings = { encoding?: string; markdown: boolean; maxMegapixels: number };

export async function preparePage(job: WorkerJob, { encoding, markdown, maxMegapixels }: PageSettings): Promise<void> {
  if (Bun.file(job.input).size > MAX_PAGE_MB * 2 ** 20) {
    throw new ConvertdError("limit_exceeded", `HTML and Markdown files may have at most ${MAX_PAGE_MB} MB.`);
  }
  let text = "";
  for await (const chunk of printable(job, encoding, markdown ? undefined : await declaredCharset(job.input)))
    text += chunk;
  await Bun.write(
    job.output,
    await printablePage(markdown ? await markdownToHtml(text) : text, job.warn, { maxMegapixels, loadSharp }),
  );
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

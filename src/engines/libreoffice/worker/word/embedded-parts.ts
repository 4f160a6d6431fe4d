import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { printablePage } from "../../../../readers/html/page";
import { readMarkup, readMhtml } from "../../../../readers/page";
import type { WorkerJob } from "../../../../system/own-workers";
import { loadSharp } from "../../../../system/sharp";
import { withoutPictureLinks } from "../links";
import { withStoredRtfResults } from "./rtf-fields";

// Word merges an "altChunk", a whole file inside a docx, into the text when it opens the document. LibreOffice does
// not, so each is cleaned as an upload of its type would be, and inserted after the document has been loaded.

export type EmbeddedFormat = "html" | "rtf" | "docx" | "txt";

export type EmbeddedContent = { format: EmbeddedFormat; content: string | Buffer };

/** Tells the part's type from its bytes, since scripts often declare the wrong one. Throws if it cannot be read. */
export async function readEmbeddedPart(
  job: WorkerJob,
  name: string,
  bytes: Buffer,
  { editable, maxMegapixels }: { editable: boolean; maxMegapixels: number },
): Promise<EmbeddedContent | undefined> {
  const start = bytes.toString("latin1", 0, 2048);
  if (start.startsWith("PK\x03\x04")) return { format: "docx", content: bytes };
  if (/^\s*\{\\rt/.test(start)) {
    const rtf = withStoredRtfResults(withoutPictureLinks(bytes.toString("latin1")), editable);
    return { format: "rtf", content: Buffer.from(rtf, "latin1") };
  }
  const isArchive = !/^\s*</.test(start) && /^(MIME-Version:|Content-Type:\s*multipart)/im.test(start);
  const input = join(job.folder, "embedded-text");
  writeFileSync(input, bytes);
  const text = isArchive ? await readMhtml({ ...job, input }) : await readMarkup(input);
  // Word's own XML formats are no web pages, and their markup would be printed as text.
  if (/<(w:wordDocument|pkg:package)\b/.test(text)) return undefined;
  const isPage = isArchive || /\.x?html?$/i.test(name) || (!/\.txt$/i.test(name) && /<\/[a-z]/i.test(text));
  if (!isPage) return { format: "txt", content: text.replace(/\r\n?/g, "\n") };
  return { format: "html", content: await printablePage(text, job.warn, { maxMegapixels, loadSharp }) };
}

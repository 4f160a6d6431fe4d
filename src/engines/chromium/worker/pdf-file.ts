import { type PaperSize, PIXELS_PER_INCH } from "../../../catalog/options/page-sizes";
import { ConvertdError } from "../../../core/errors";

// Chromium writes a PDF's dictionaries as plain text in a fixed form, so no other program is needed to read or change them.

const POINTS_PER_INCH = 72;
const INFO_START = "1 0 obj\n<<";
const OBJECT_END = ">>\nendobj";

function unexpectedForm(): ConvertdError {
  return new ConvertdError("engine_failed", "Chromium wrote a PDF of an unexpected form.");
}

export function firstPageSize(pdf: Buffer): PaperSize {
  const at = pdf.indexOf("\n/MediaBox [0 0 ");
  const box = /\[0 0 ([\d.]+) ([\d.]+)\]/.exec(pdf.toString("latin1", at, at + 64));
  if (!box) throw unexpectedForm();
  const pixelsPerPoint = PIXELS_PER_INCH / POINTS_PER_INCH;
  return { width: Number(box[1]) * pixelsPerPoint, height: Number(box[2]) * pixelsPerPoint };
}

export function hasOnePage(pdf: Buffer): boolean {
  return pdf.indexOf("<</Type /Page\n") === pdf.lastIndexOf("<</Type /Page\n");
}

const pdfString = (text: string): string => `<FEFF${Buffer.from(text, "utf16le").swap16().toString("hex")}>`;

/** An update that is appended to the file, and replaces its first object. */
function infoUpdate(pdf: Buffer, entries: [string, string][]): string {
  const tail = pdf.toString("latin1", pdf.lastIndexOf("trailer\n"));
  const [, trailer, previous] = /^trailer\n<<(.*)>>\nstartxref\n(\d+)/s.exec(tail) ?? [];
  if (!previous) throw unexpectedForm();
  const object = `\n${INFO_START}${entries.map(([key, text]) => `/${key} ${pdfString(text)}`).join("\n")}${OBJECT_END}\n`;
  const table = `xref\n0 2\n0000000000 65535 f \n${String(pdf.length + 1).padStart(10, "0")} 00000 n \n`;
  return `${object}${table}trailer\n<<${trailer}\n/Prev ${previous}>>\nstartxref\n${pdf.length + object.length}\n%%EOF\n`;
}

/** Replaces what Chromium recorded, which is the title, the browser's version and the time, with `metadata`. */
export function withMetadata(pdf: Buffer, metadata: Record<string, string>): Buffer {
  const start = pdf.subarray(0, 64).indexOf(INFO_START);
  if (start === -1 || !pdf.includes("/Info 1 0 R", -256)) throw unexpectedForm();
  // Spaces keep every later object at its offset.
  pdf.fill(" ", start + INFO_START.length, pdf.indexOf(OBJECT_END, start));
  const entries = Object.entries(metadata).filter(([, text]) => text);
  return entries.length === 0 ? pdf : Buffer.concat([pdf, Buffer.from(infoUpdate(pdf, entries))]);
}

import { writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { readParts } from "./packages";

// The previews of Excel 2007 list a workbook's sheets with one more number in each record. LibreOffice then finds no
// sheet, and says nothing.

const WORKBOOK_PART = "xl/workbook.bin";
const SHEET_RECORD = 156;
const EXTRA_BYTES = 4;
/** Where the two texts of a sheet's record start: after its visibility and its number. */
const TEXTS_START = 8;

/** Reads a number of up to four bytes, each of which holds seven bits and says whether another follows. */
function readNumber(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  let end = start;
  for (let isLast = false; !isLast && end < start + 4; end++) {
    const byte = bytes[end] ?? 0;
    value += (byte & 0x7f) * 128 ** (end - start);
    isLast = byte < 0x80;
  }
  return { value, end };
}

/** Whether exactly two texts, each after its length, fill the record from `start`. */
function endsWithTwoTexts(record: Buffer, start: number): boolean {
  const after = (at: number): number => (at + 4 <= record.length ? at + 4 + 2 * record.readUInt32LE(at) : Infinity);
  return after(after(start)) === record.length;
}

/** Moves the extra number to the end of its record, where it is ignored. Returns whether any record had one. */
export function mendSheetList(workbook: Buffer): boolean {
  let changed = false;
  for (let at = 0; at < workbook.length; ) {
    const type = readNumber(workbook, at);
    const length = readNumber(workbook, type.end);
    at = length.end + length.value;
    if (type.value !== SHEET_RECORD) continue;
    const record = workbook.subarray(length.end, at);
    if (endsWithTwoTexts(record, TEXTS_START) || !endsWithTwoTexts(record, TEXTS_START + EXTRA_BYTES)) continue;
    record.copyWithin(EXTRA_BYTES, 2 * EXTRA_BYTES);
    changed = true;
  }
  return changed;
}

/** Returns whether it wrote `output`. */
export async function mendPreviewXlsb(input: string, output: string): Promise<boolean> {
  const workbook = (await readParts(input, /^xl\/workbook\.bin$/)).get(WORKBOOK_PART);
  if (!workbook || !mendSheetList(workbook)) return false;
  const parts = (await readParts(input)).set(WORKBOOK_PART, workbook);
  writeFileSync(output, zipSync(Object.fromEntries(parts), { level: 0 }));
  return true;
}

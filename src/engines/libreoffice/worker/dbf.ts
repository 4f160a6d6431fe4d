import { isUtf8 } from "node:buffer";
import { closeSync, copyFileSync, openSync, writeSync } from "node:fs";
import { FORMATS } from "../../../catalog/formats";
import { encodingNamed } from "../../../catalog/options/text";
import { ConvertdError } from "../../../core/errors";
import { MB } from "../../../core/units";
import { legacyEncoding } from "../../../readers/legacy-encoding";
import type { WorkerJob } from "../../../system/own-workers";

// LibreOffice reads the table. It must be told the code page, and refuses a table whose memo file it cannot find.

const HEADER = { records: 4, headerBytes: 8, recordBytes: 10, language: 29, firstField: 32 };
const FIELD = { bytes: 32, type: 11, length: 16 };
const END_OF_FIELDS = 0x0d;
const PLAIN_VERSION = 0x03;
const VISUAL_FOXPRO = [0x30, 0x31, 0x32];
const SAMPLE_BYTES = 4 * MB;
const MAX_RECORDS = 1_048_575;
/** Memos, pictures and embedded objects lie in a .dbt or .fpt file beside the table. */
const IN_MEMO_FILE = "MGPW";

/** For each encoding: LibreOffice's number for it, and the language marks by which a header names it. */
const CODE_PAGES: Record<string, { number: number; marks?: number[] }> = {
  "windows-1252": { number: 1, marks: [0x03, 0x58, 0x59] },
  macintosh: { number: 2, marks: [0x04] },
  cp437: { number: 3, marks: [0x01, 0x09, 0x0b, 0x0d, 0x0f, 0x11, 0x15, 0x18, 0x19, 0x1b] },
  cp850: { number: 4, marks: [0x02, 0x0a, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x1a, 0x1d, 0x25, 0x37] },
  cp860: { number: 5, marks: [0x24] },
  cp861: { number: 6, marks: [0x67] },
  cp863: { number: 7, marks: [0x1c, 0x6c] },
  cp865: { number: 8, marks: [0x08, 0x17, 0x66] },
  "iso-8859-2": { number: 13 },
  "iso-8859-5": { number: 16 },
  "iso-8859-7": { number: 18 },
  "iso-8859-8": { number: 19 },
  "iso-8859-15": { number: 22 },
  cp737: { number: 23, marks: [0x6a, 0x86] },
  cp852: { number: 25, marks: [0x1f, 0x22, 0x23, 0x40, 0x64, 0x87] },
  cp857: { number: 27, marks: [0x6b, 0x88] },
  ibm866: { number: 30, marks: [0x26, 0x65] },
  "windows-874": { number: 32, marks: [0x50, 0x7c] },
  "windows-1250": { number: 33, marks: [0xc8] },
  "windows-1251": { number: 34, marks: [0xc9] },
  "windows-1253": { number: 35, marks: [0xcb] },
  "windows-1254": { number: 36, marks: [0xca] },
  "windows-1255": { number: 37, marks: [0x7d] },
  "windows-1256": { number: 38, marks: [0x7e] },
  "windows-1257": { number: 39, marks: [0xcc] },
  "windows-1258": { number: 40 },
  "x-mac-ce": { number: 42, marks: [0x97] },
  "x-mac-cyrillic": { number: 44, marks: [0x96] },
  "x-mac-greek": { number: 47, marks: [0x98] },
  shift_jis: { number: 60, marks: [0x13, 0x7b] },
  gbk: { number: 61, marks: [0x4d, 0x7a] },
  "euc-kr": { number: 62, marks: [0x4e, 0x79] },
  big5: { number: 63, marks: [0x4f, 0x78] },
  "euc-jp": { number: 69 },
  "koi8-r": { number: 74 },
  "utf-8": { number: 76 },
  gb18030: { number: 85 },
  "koi8-u": { number: 88 },
};

type Field = { type: string; typeOffset: number; start: number; length: number };

export type DbfFindings = {
  rewritten: boolean;
  /** The table's encoding, as LibreOffice's filter wants it. */
  filterOptions: string;
  /** The positions of the columns whose content is in a memo file. */
  memoColumns: number[];
};

function fieldsOf(header: Buffer): Field[] {
  const fields: Field[] = [];
  // A record starts with the byte that says whether it is deleted.
  let start = 1;
  for (let at = HEADER.firstField; at + FIELD.bytes <= header.length; at += FIELD.bytes) {
    if (header[at] === END_OF_FIELDS) break;
    const typeOffset = at + FIELD.type;
    const length = header.readUInt8(at + FIELD.length);
    fields.push({ type: header.toString("latin1", typeOffset, typeOffset + 1), typeOffset, start, length });
    start += length;
  }
  return fields;
}

/** The texts that are not plain ASCII. Other fields may hold binary numbers. */
function tellingTexts(records: Buffer, recordBytes: number, fields: Field[]): Buffer[] {
  const texts: Buffer[] = [];
  const textFields = fields.filter(({ type }) => type === "C");
  for (let at = 0; at + recordBytes <= records.length; at += recordBytes) {
    for (const { start, length } of textFields) {
      const text = records.toString("latin1", at + start, at + start + length);
      if (/[\x80-\xff]/.test(text)) texts.push(Buffer.from(`${text.trimEnd()}\n`, "latin1"));
    }
  }
  return texts;
}

/** Map programs write UTF-8 under any mark, and may cut a character in half at the end of its field. */
async function detectEncoding(mark: number, texts: Buffer[]): Promise<string> {
  if (texts.filter((text) => isUtf8(text)).length > texts.length * 0.8) return "utf-8";
  const marked = Object.entries(CODE_PAGES).find(([, { marks }]) => marks?.includes(mark));
  if (marked) return marked[0];
  return texts.length === 0 ? "utf-8" : legacyEncoding(Buffer.concat(texts.slice(0, 1000)));
}

/** Writes a copy in which the memo fields, which hold only a place in the other file, are plain text. */
function writeWithoutMemos(input: string, output: string, header: Buffer, memos: Field[]): void {
  const changed = Buffer.from(header);
  if (!VISUAL_FOXPRO.includes(changed.readUInt8(0))) changed.writeUInt8(PLAIN_VERSION, 0);
  for (const { typeOffset } of memos) changed.write("C", typeOffset);
  copyFileSync(input, output);
  const file = openSync(output, "r+");
  writeSync(file, changed, 0, changed.length, 0);
  closeSync(file);
}

export async function prepareDbf(job: WorkerJob, output: string, stated: string | undefined): Promise<DbfFindings> {
  const file = Bun.file(job.input);
  const start = Buffer.from(await file.slice(0, SAMPLE_BYTES).arrayBuffer());
  const cutOff = new ConvertdError(
    "corrupt_input",
    "This dbf file is cut off: it lacks records that its header counts.",
  );
  if (start.length < HEADER.firstField) throw cutOff;
  const records = start.readUInt32LE(HEADER.records);
  const headerBytes = start.readUInt16LE(HEADER.headerBytes);
  const recordBytes = Math.max(1, start.readUInt16LE(HEADER.recordBytes));
  if (headerBytes + records * recordBytes > file.size) throw cutOff;
  if (records > MAX_RECORDS) {
    throw new ConvertdError("limit_exceeded", `This table has ${records} records, and a sheet holds ${MAX_RECORDS}.`);
  }

  const header = start.subarray(0, headerBytes);
  const fields = fieldsOf(header);
  // dBASE 7 names its language where the first field would be.
  if (!/^[A-Z]$/.test(fields[0]?.type ?? "")) {
    const advice = FORMATS.dbf.office.ifUnreadable;
    throw new ConvertdError("unsupported_input", `LibreOffice cannot read the tables of dBASE 7. ${advice}`);
  }
  const texts = tellingTexts(start.subarray(headerBytes), recordBytes, fields);
  const encoding = (stated && encodingNamed(stated)) || (await detectEncoding(start.readUInt8(HEADER.language), texts));
  const codePage = CODE_PAGES[encoding];
  if (!codePage && stated) throw new ConvertdError("invalid_value", `A dbf file cannot be read as ${encoding}.`);

  const memos = fields.filter(({ type }) => IN_MEMO_FILE.includes(type));
  if (memos.length > 0) writeWithoutMemos(job.input, output, header, memos);
  return {
    rewritten: memos.length > 0,
    filterOptions: String(codePage?.number ?? 1),
    memoColumns: memos.map((memo) => fields.indexOf(memo)),
  };
}

import { isUtf8 } from "node:buffer";
import { eachLinked } from "../../../worker/linked";
import type { Dict, Objects, Value } from "../../../worker/objects";
import { filtersOf } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import { unescapeName } from "../../../worker/tokens";
import type { Conforming } from "./conforming";

// PDF/A keeps numbers, names, strings and lists within what the readers of its day could hold.

const LARGEST_INTEGER = 2 ** 31 - 1;
const LARGEST_REAL_IN_PART_1 = 32_767;
const SMALLEST_REAL = 1.2e-38;
const LONGEST_NAME = 127;
const LONGEST_STRING = 32_767;
const MOST_IN_PART_1 = { list: 8191, dictionary: 4095 };
const GENERAL_FILTERS = ["/FlateDecode", "/ASCIIHexDecode", "/ASCII85Decode"];
const PICTURE_FILTERS = ["/RunLengthDecode", "/CCITTFaxDecode", "/JBIG2Decode", "/DCTDecode", "/JPXDecode"];

export function numberWithinLimits(written: string, part: number): string {
  if (written.length < 6) return written;
  const number = Number(written);
  const size = Math.abs(number);
  if (size > LARGEST_INTEGER) return `${Math.sign(number) * LARGEST_INTEGER}`;
  if (part === 1 && size > LARGEST_REAL_IN_PART_1) return `${Math.round(number)}`;
  return size > 0 && size < SMALLEST_REAL ? "0" : written;
}

/** Newer versions of qpdf mark a name that is not UTF-8, and escape its bytes. */
export const plainName = (name: string): string => (name.startsWith("n:/") ? unescapeName(name.slice(2)) : name);

const inAscii = (name: string): string =>
  plainName(name).replace(/[\x80-\xff]/g, (byte) => byte.charCodeAt(0).toString(16));

/** The names of inks and tags must be UTF-8. */
const inUtf8 = (name: string): string => (isUtf8(Buffer.from(plainName(name), "latin1")) ? name : inAscii(name));

export function checkName(job: Conforming, name: string): void {
  if (name.length - 1 > LONGEST_NAME) job.refuse(`It has a name of more than ${LONGEST_NAME} bytes.`);
}

export function checkString(job: Conforming, bytes: number): void {
  if (bytes > LONGEST_STRING) job.refuse(`It has a single text of more than ${LONGEST_STRING} bytes.`);
}

function withinLimits(job: Conforming, value: string): string {
  if (value[0] === "#") return `#${numberWithinLimits(value.slice(1), job.part)}`;
  if (value[0] === "/" || value[0] === "n") checkName(job, plainName(value));
  if (value[0] === "b") checkString(job, value.length / 2 - 1);
  if (value[0] === "u" && value.length > LONGEST_STRING / 2) {
    const text = textOf(value);
    checkString(job, /^[\n\r\t -~]*$/.test(text) ? text.length : text.length * 2 + 2);
  }
  return value;
}

function mendNames(objects: Objects, holder: Dict | Value[]): void {
  const mended = (value: Value): Value => (typeof value === "string" ? inUtf8(value) : value);
  if (Array.isArray(holder)) {
    if (holder[0] === "/Separation") holder[1] = mended(objects.resolve(holder[1]) ?? null);
    if (holder[0] === "/DeviceN") holder[1] = objects.list(holder[1]).map(mended);
    return;
  }
  for (const key of ["/BaseFont", "/FontName", "/S"]) {
    const name = objects.resolve(holder[key]);
    // Validators disagree on a font's name beyond ASCII, and once the font is embedded its name means nothing.
    const allowed = key === "/S" ? inUtf8 : inAscii;
    if (typeof name === "string" && /^(n:)?\//.test(name) && name !== allowed(name)) holder[key] = allowed(name);
  }
  for (const key of ["/RoleMap", "/Colorants"]) {
    const entries = Object.entries(objects.dict(holder[key]) ?? {});
    if (entries.length > 0)
      holder[key] = Object.fromEntries(entries.map(([name, item]) => [inUtf8(name), mended(item)]));
  }
}

async function checkStream(job: Conforming, reference: string): Promise<void> {
  const { pdf } = job;
  const dict = pdf.objects.dict(reference) ?? {};
  if (dict["/F"]) job.refuse("Some of its data is kept in other files.");
  delete dict["/FFilter"];
  delete dict["/FDecodeParms"];
  const filters = filtersOf(pdf.objects, dict).map(({ name }) => name);
  const forbidden = filters.find((name) => !GENERAL_FILTERS.includes(name) && !PICTURE_FILTERS.includes(name));
  if (!forbidden) return;
  // qpdf replaces LZW as it writes, if it can undo all of the stream's filters.
  const isReplaced = forbidden === "/LZWDecode" && !filters.some((name) => PICTURE_FILTERS.includes(name));
  if (!isReplaced || !(await pdf.streamData(reference)))
    job.refuse(`It has data in the encoding ${forbidden.slice(1)}.`);
}

export async function keepWithinLimits(job: Conforming): Promise<void> {
  const { objects } = job.pdf;
  const linked = eachLinked(objects, (holder) => {
    const kind = Array.isArray(holder) ? "list" : "dictionary";
    const entries = Object.entries(holder);
    if (job.part === 1 && entries.length > MOST_IN_PART_1[kind]) {
      job.refuse(`It has a ${kind} of more than ${MOST_IN_PART_1[kind]} entries. Use level 2b, or split the file.`);
    }
    for (const [key, value] of entries) {
      checkName(job, plainName(key));
      if (typeof value === "string") (holder as Dict)[key] = withinLimits(job, value);
    }
    mendNames(objects, holder);
  });
  for (const reference of linked) {
    const value = objects.resolve(reference);
    if (typeof value === "string") objects.replace(reference, { value: withinLimits(job, value) });
    if (objects.isStream(reference)) await checkStream(job, reference);
  }
}

import type { Outline } from "./freetype";

// The smallest TrueType file that a PDF can use: outlines and widths, for one-byte codes.

const UNITS_PER_EM = 2000;
const ASCENT = 1800;
const DESCENT = -500;
const BOX = [-2000, -1000, 4000, 2400];
/** A symbolic font's codes start here. */
const SYMBOL_RANGE = 0xf000;

const inUnits = (thousandths: number): number => Math.round((thousandths * UNITS_PER_EM) / 1000);

function shorts(numbers: readonly number[]): Buffer {
  return Buffer.from(Uint16Array.from(numbers).buffer).swap16();
}

function longs(numbers: readonly number[]): Buffer {
  return Buffer.from(Uint32Array.from(numbers).buffer).swap32();
}

const padded = (data: Buffer): Buffer => Buffer.concat([data, Buffer.alloc(-data.length & 3)]);

function glyphRecord({ contours }: Outline): Buffer {
  const points = contours.flat();
  if (points.length === 0) return Buffer.alloc(0);
  const xs = points.map(({ x }) => inUnits(x));
  const ys = points.map(({ y }) => inUnits(y));
  const steps = (values: number[]): number[] => values.map((value, at) => value - (values[at - 1] ?? 0));
  let count = 0;
  const ends = contours.map(({ length }) => {
    count += length;
    return count - 1;
  });
  const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const flags = Buffer.from(points.map(({ isOnCurve }) => Number(isOnCurve)));
  return padded(
    Buffer.concat([shorts([contours.length, ...box, ...ends, 0]), flags, shorts(steps(xs)), shorts(steps(ys))]),
  );
}

/** One segment for each code, whose glyphs are numbered from 1. */
function cmapTable(codes: number[]): Buffer {
  const starts = [...codes.map((code) => SYMBOL_RANGE + code), 0xffff];
  const deltas = [...codes.map((code, at) => at + 1 - SYMBOL_RANGE - code), 1];
  const power = Math.floor(Math.log2(starts.length));
  const search = [starts.length * 2, 2 ** (power + 1), power, starts.length * 2 - 2 ** (power + 1)];
  const segments = [...starts, 0, ...starts, ...deltas, ...starts.map(() => 0)];
  return shorts([0, 1, 3, 0, 0, 12, 4, 14 + segments.length * 2, 0, ...search, ...segments]);
}

function checksum(table: Buffer): number {
  let sum = 0;
  for (let at = 0; at < table.length; at += 4) sum = (sum + table.readUInt32BE(at)) >>> 0;
  return sum;
}

function joinTables(tables: Record<string, Buffer>): Buffer {
  const entries = Object.entries(tables);
  const power = Math.floor(Math.log2(entries.length));
  const directory = [shorts([1, 0, entries.length, 16 * 2 ** power, power, 16 * (entries.length - 2 ** power)])];
  let offset = 12 + 16 * entries.length;
  for (const [tag, table] of entries) {
    directory.push(Buffer.from(tag), longs([checksum(padded(table)), offset, table.length]));
    offset += padded(table).length;
  }
  return Buffer.concat([...directory, ...Object.values(tables).map(padded)]);
}

/** The outlines must come from TrueType fonts, whose curves are quadratic. */
export function writeTrueType(byCode: ReadonlyMap<number, Outline>): Buffer {
  const sorted = [...byCode].sort(([a], [b]) => a - b);
  const glyphs = [{ width: 0, contours: [] }, ...sorted.map(([, outline]) => outline)];
  const records = glyphs.map(glyphRecord);
  const offsets = [0];
  for (const { length } of records) offsets.push((offsets.at(-1) ?? 0) + length);
  const widths = glyphs.map(({ width }) => inUnits(width));
  const leftEdges = records.map((record) => (record.length > 0 ? record.readInt16BE(2) : 0));
  const mostPoints = Math.max(...glyphs.map(({ contours }) => contours.flat().length));
  const mostContours = Math.max(...glyphs.map(({ contours }) => contours.length));
  const zeros = (count: number): number[] => Array(count).fill(0);
  return joinTables({
    cmap: cmapTable(sorted.map(([code]) => code)),
    glyf: Buffer.concat(records),
    head: shorts([1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 3, UNITS_PER_EM, ...zeros(8), ...BOX, 0, 8, 2, 1, 0]),
    hhea: shorts([1, 0, ASCENT, DESCENT, 0, Math.max(...widths), 0, 0, 0, 1, ...zeros(7), glyphs.length]),
    hmtx: shorts(widths.flatMap((width, at) => [width, leftEdges[at] ?? 0])),
    loca: longs(offsets),
    maxp: shorts([1, 0, glyphs.length, mostPoints, mostContours, 0, 0, 2, ...zeros(8)]),
    name: shorts([0, 0, 6]),
    post: shorts([3, ...zeros(15)]),
  });
}

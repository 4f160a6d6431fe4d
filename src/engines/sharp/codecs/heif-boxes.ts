import type { ColourCodes } from "../colour/space";
import type { ReadAt } from "./bytes";

// The boxes of AVIF and HEIC files, for what their decoders do not report.
// An animated AVIF holds a still picture and a video track. libvips reads only the still.

/** Where the content of a box lies in the file. */
type Span = { start: number; end: number };

/** The nested boxes that lead to the first track's table of sample sizes. Each sample is one frame. */
const SAMPLE_SIZES_PATH = ["moov", "trak", "mdia", "minf", "stbl", "stsz"];
const MAJOR_BRAND_OFFSET = 8;
const MAX_BOXES = 10_000;
const MAX_TABLE_BYTES = 2 ** 20;

export function isAnimatedAvif(read: ReadAt): boolean {
  return read(MAJOR_BRAND_OFFSET, 4)?.toString("latin1") === "avis";
}

/** libvips does not recognise an animation's brand. Under the brand of a still, it finds the still picture. */
export function withStillBrand(file: Buffer): Buffer {
  const copy = Buffer.from(file);
  copy.write("avif", MAJOR_BRAND_OFFSET, "latin1");
  return copy;
}

type Box = Span & { type: string };

const WHOLE_FILE: Span = { start: 0, end: Number.POSITIVE_INFINITY };

function* boxesIn(read: ReadAt, parent: Span): Generator<Box> {
  let at = parent.start;
  for (let count = 0; count < MAX_BOXES && at < parent.end; count++) {
    const head = read(at, 8);
    if (!head) return;
    // A size of 1 means that the real size follows the type, in 64 bits.
    const isLarge = head.readUInt32BE(0) === 1;
    const size = isLarge ? Number(read(at + 8, 8)?.readBigUInt64BE(0) ?? 0) : head.readUInt32BE(0);
    const headLength = isLarge ? 16 : 8;
    if (size < headLength) return;
    yield { type: head.toString("latin1", 4, 8), start: at + headLength, end: at + size };
    at += size;
  }
}

function findBox(read: ReadAt, parent: Span | undefined, type: string): Span | undefined {
  return parent && boxesIn(read, parent).find((box) => box.type === type);
}

/** The positions, counted from 1, of the properties that an `ipma` box gives to an item. */
function propertyPositions(table: Buffer, item: number): number[] {
  const idLength = table[0] === 0 ? 2 : 4;
  const positionLength = (table[3] ?? 0) & 1 ? 2 : 1;
  // The top bit of a position says whether the property is essential.
  const mask = positionLength === 2 ? 0x7fff : 0x7f;
  for (let at = 8; at + idLength < table.length; ) {
    const length = table[at + idLength] ?? 0;
    const start = at + idLength + 1;
    const end = start + length * positionLength;
    if (table.readUIntBE(at, idLength) === item && end <= table.length) {
      return Array.from(
        { length },
        (_, index) => table.readUIntBE(start + index * positionLength, positionLength) & mask,
      );
    }
    at = end;
  }
  return [];
}

const contentOf = (read: ReadAt, box: Span | undefined): Buffer =>
  (box && read(box.start, Math.min(box.end - box.start, MAX_TABLE_BYTES))) ?? Buffer.alloc(0);

/** All of a file's properties, the table that gives them to items, and the content of the box that names the primary one. */
function readProperties(read: ReadAt): { all: Box[]; table: Buffer; primary: Buffer } {
  const meta = findBox(read, WHOLE_FILE, "meta");
  // This box starts with a version and flags.
  const items = meta && { ...meta, start: meta.start + 4 };
  const properties = findBox(read, items, "iprp");
  const list = findBox(read, properties, "ipco");
  return {
    all: list ? [...boxesIn(read, list)] : [],
    table: contentOf(read, findBox(read, properties, "ipma")),
    primary: contentOf(read, findBox(read, items, "pitm")),
  };
}

/** The content of these items' properties, by type. Undefined unless they all have the same ones. */
export function readSharedProperties(read: ReadAt, items: readonly number[]): Map<string, Buffer> | undefined {
  const { all, table } = readProperties(read);
  const [first = [], ...others] = items.map((item) => propertyPositions(table, item));
  if (others.some((positions) => positions.join() !== first.join())) return undefined;
  const shared = all.filter((_, index) => first.includes(index + 1));
  return new Map(shared.map((box) => [box.type, contentOf(read, box)]));
}

/** The primary picture's named colour space, and the shape of its pixels once it is upright. */
export function readPictureProperties(read: ReadAt): { codes?: ColourCodes; pixelAspect?: number } {
  const { all, table, primary } = readProperties(read);
  if (all.length === 0 || primary.length < 6) return {};
  const positions = propertyPositions(table, primary.readUIntBE(4, Math.min(primary.length - 4, 4)));
  const own = all.filter((_, index) => positions.includes(index + 1));
  const ownContent = (wanted: string): Buffer => {
    const box = own.find(({ type }) => type === wanted);
    return contentOf(read, box);
  };

  // A picture made of tiles may leave its colour space to them.
  const isTiled = !own.some(({ type }) => type === "av1C" || type === "hvcC");
  const nclx = [...own, ...(isTiled ? all : [])]
    .map((box) => (box.type === "colr" ? read(box.start, 8) : undefined))
    .find((content) => content?.toString("latin1", 0, 4) === "nclx");
  const codes = nclx && { primaries: nclx.readUInt16BE(4), transfer: nclx.readUInt16BE(6) };
  const spacing = ownContent("pasp");
  if (spacing.length < 8) return { codes };
  const stored = spacing.readUInt32BE(0) / spacing.readUInt32BE(4);
  const isSideways = (ownContent("irot")[0] ?? 0) % 2 === 1;
  return { codes, pixelAspect: isSideways ? 1 / stored : stored };
}

/** Undefined for a still. */
export function countAvifFrames(read: ReadAt): number | undefined {
  let box: Span | undefined = WHOLE_FILE;
  for (const type of SAMPLE_SIZES_PATH) {
    box = findBox(read, box, type);
    if (!box) return undefined;
  }
  // The count comes after the box's version and flags, and a default sample size.
  return read(box.start + 8, 4)?.readUInt32BE(0);
}

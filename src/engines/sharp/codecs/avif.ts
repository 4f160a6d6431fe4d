import type { ReadAt } from "./bytes";

// An animated AVIF holds a still picture and a video track. libvips reads only the still.

/** Where the content of a box lies in the file. */
type Span = { start: number; end: number };

/** The nested boxes that lead to the first track's table of sample sizes. Each sample is one frame. */
const SAMPLE_SIZES_PATH = ["moov", "trak", "mdia", "minf", "stbl", "stsz"];
const MAJOR_BRAND_OFFSET = 8;
const MAX_BOXES = 10_000;

export function isAnimatedAvif(read: ReadAt): boolean {
  return read(MAJOR_BRAND_OFFSET, 4)?.toString("latin1") === "avis";
}

/** libvips does not recognise an animation's brand. Under the brand of a still, it finds the still picture. */
export function withStillBrand(file: Buffer): Buffer {
  const copy = Buffer.from(file);
  copy.write("avif", MAJOR_BRAND_OFFSET, "latin1");
  return copy;
}

function findBox(read: ReadAt, parent: Span, type: string): Span | undefined {
  let at = parent.start;
  for (let count = 0; count < MAX_BOXES && at < parent.end; count++) {
    const head = read(at, 16);
    if (!head) return undefined;
    // A size of 1 means that the real size follows the type, in 64 bits.
    const isLarge = head.readUInt32BE(0) === 1;
    const size = isLarge ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE(0);
    if (size < 8) return undefined;
    if (head.toString("latin1", 4, 8) === type) return { start: at + (isLarge ? 16 : 8), end: at + size };
    at += size;
  }
  return undefined;
}

/** Undefined for a still. */
export function countAvifFrames(read: ReadAt): number | undefined {
  let box: Span | undefined = { start: 0, end: Number.POSITIVE_INFINITY };
  for (const type of SAMPLE_SIZES_PATH) {
    box = findBox(read, box, type);
    if (!box) return undefined;
  }
  // The count comes after the box's version and flags, and a default sample size.
  return read(box.start + 8, 4)?.readUInt32BE(0);
}

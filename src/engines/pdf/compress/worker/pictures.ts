import type { Objects } from "../../worker/objects";
import { deflated, type Encoded, filtersOf, type Stream, type Streams, unpack } from "../../worker/streams";
import { decodePicture, describePicture, type Picture } from "./decode";
import type { DrawnSize } from "./placements";
import { asFax, asFlate, asJpeg, asPalette, asPredictedFlate, type Raster, resample, type Size } from "./raster";
import type { Loss } from "./settings";

// Chooses a size and an encoding for each picture.

export type PictureWork = {
  objects: Objects;
  streams: Streams;
  /** For working files. */
  folder: string;
  /** A picture with more samples than this is left as it is. */
  mostSamples: number;
};

/** How a picture is used. Without `loss` its samples must stay exactly as they are. */
export type PictureUse = { loss?: Loss; drawn?: DrawnSize; isSoftMask: boolean };

type Source = { wasLossy: boolean; isSoftMask: boolean };

type Candidate = Encoded | undefined;

const POINTS_PER_INCH = 72;

/** Resampling blurs, and every JPEG pass adds flaws, so neither is done for less than a tenth. */
const WORTHWHILE = 0.9;

/** Smaller pictures are icons, rules and gradients, which cost little and are spoilt by resampling. */
const SHORTEST_RESAMPLED_SIDE = 32;

/** Cameras and screens state 72 or 96 dpi, whatever the picture shows. */
const HIGHEST_NOMINAL_DPI = 100;

/** Text and lines need finer steps than a photo does. */
const EXTRA_QUALITY_FOR_EDGES = 10;

function smallest(candidates: Candidate[]): Candidate {
  return candidates.filter((one) => one !== undefined).sort((a, b) => a.data.length - b.data.length)[0];
}

function targetSize(picture: Size, drawn: DrawnSize | undefined, { dpi, longestSide }: Loss): Size {
  if (!drawn) return picture;
  const isNominal = (picture.width / drawn.width) * POINTS_PER_INCH <= HIGHEST_NOMINAL_DPI && drawn.width < Infinity;
  const cap = isNominal && longestSide ? longestSide / Math.max(picture.width, picture.height) : 1;
  const side = (pixels: number, points: number): number => {
    const wanted = Math.ceil(Math.min((points / POINTS_PER_INCH) * dpi, pixels * cap));
    return wanted > pixels * WORTHWHILE ? pixels : Math.max(wanted, Math.min(pixels, SHORTEST_RESAMPLED_SIDE));
  };
  return { width: side(picture.width, drawn.width), height: side(picture.height, drawn.height) };
}

/**
 * Drawings and screenshots consist of flat areas and hard edges. In photos and scans most pixels differ a little from
 * their neighbours. A picture is mixed when it has much of both, as a slide with a photo on it does.
 */
function kindOf({ width, height, channels, data }: Raster): "graphic" | "mixed" | "photo" {
  let pixels = 0;
  let flat = 0;
  let soft = 0;
  for (let row = 0; row < height; row += 3) {
    for (let column = 1; column < width; column++) {
      const start = (row * width + column) * channels;
      let step = 0;
      for (let at = start; at < start + channels; at++) {
        step = Math.max(step, Math.abs((data[at] ?? 0) - (data[at - channels] ?? 0)));
      }
      pixels++;
      if (step === 0) flat++;
      else if (step <= 16) soft++;
    }
  }
  if (soft <= pixels * 0.15 && flat >= pixels * 0.5) return "graphic";
  return flat >= pixels * 0.6 ? "mixed" : "photo";
}

/** Dithered greys would turn into blots if their dots were merged. */
function isDithered({ width, height, data }: Raster): boolean {
  const tile = 64;
  let busyTiles = 0;
  for (let top = 0; top + tile <= height; top += tile) {
    for (let left = 0; left + tile < width; left += tile) {
      let changes = 0;
      for (let row = top; row < top + tile; row++) {
        const start = row * width + left;
        for (let at = start; at < start + tile; at++) if (data[at] !== data[at + 1]) changes++;
      }
      if (changes > tile * tile * 0.2) busyTiles++;
    }
  }
  return busyTiles >= 4;
}

/** Merges squares of dots. One becomes ink if a line of one dot's width could cross it, so that hairlines stay. */
function mergeDots({ width, height, data }: Raster, factor: number): Raster {
  const size = { width: Math.ceil(width / factor), height: Math.ceil(height / factor) };
  const whites = new Uint16Array(size.width * size.height);
  const totals = new Uint16Array(whites.length);
  let allWhites = 0;
  for (let row = 0; row < height; row++) {
    const start = Math.floor(row / factor) * size.width;
    for (let column = 0; column < width; column++) {
      const square = start + Math.floor(column / factor);
      const white = data[row * width + column] ? 1 : 0;
      whites[square] = (whites[square] ?? 0) + white;
      totals[square] = (totals[square] ?? 0) + 1;
      allWhites += white;
    }
  }
  const ink = allWhites * 2 > data.length ? 0 : 255;
  const merged = Buffer.alloc(whites.length, 255 - ink);
  for (let square = 0; square < merged.length; square++) {
    const white = whites[square] ?? 0;
    if ((ink ? white : (totals[square] ?? 0) - white) >= factor) merged[square] = ink;
  }
  return { ...size, channels: 1, data: merged };
}

/** By a whole number only, since any other makes strokes of uneven width. */
function bilevelFactor({ width, height }: Size, { loss, drawn }: PictureUse): number {
  if (!loss || !drawn) return 1;
  const dpi = Math.min(width / drawn.width, height / drawn.height) * POINTS_PER_INCH;
  const most = Math.min(width / SHORTEST_RESAMPLED_SIDE, height / SHORTEST_RESAMPLED_SIDE, 4);
  return Math.max(1, Math.floor(Math.min(dpi / loss.bilevelDpi + 0.05, most)));
}

function encodeBilevel(raster: Raster, factor: number): Promise<Candidate> {
  return asFax(factor > 1 && !isDithered(raster) ? mergeDots(raster, factor) : raster);
}

/** A fax or a black-and-white scan is often stored as grey. Its mask may name samples, which must then keep their depth. */
function isBilevelInGrey(picture: Picture, { dict }: Stream, { channels, data }: Raster): boolean {
  if (channels !== 1 || picture.bits !== 8 || picture.palette || dict["/Mask"]) return false;
  return data.every((sample) => sample === 0 || sample === 255);
}

async function encodeGraphic(picture: Picture, raster: Raster, isSoftMask: boolean): Promise<Candidate[]> {
  const candidates = [await asFlate(raster), await asPredictedFlate(raster)];
  if (isSoftMask || !picture.hasPlainDecode) return candidates;
  const indexed = (await asPalette(raster, picture.space, 16)) ?? (await asPalette(raster, picture.space, 256));
  return [...candidates, indexed];
}

async function encodeTones(
  picture: Picture,
  raster: Raster,
  size: Size,
  loss: Loss,
  use: Source,
): Promise<Candidate[]> {
  const kind = kindOf(raster);
  const small = await resample(raster, size);
  if (!use.wasLossy && (kind === "graphic" || use.isSoftMask)) {
    // Resampling adds shades along every edge, so that fewer pixels can take more bytes.
    const full = small === raster ? undefined : await asPredictedFlate(raster);
    return [full, ...(await encodeGraphic(picture, small, use.isSoftMask))];
  }
  const hasEdges = use.isSoftMask || (!use.wasLossy && kind === "mixed");
  const quality = Math.min(100, loss.jpegQuality + (hasEdges ? EXTRA_QUALITY_FOR_EDGES : 0));
  const jpeg = await asJpeg(small, quality, hasEdges);
  return [jpeg, kind === "mixed" && !use.wasLossy ? await asPredictedFlate(small) : undefined];
}

/** A smaller encoding of a picture, or undefined if there is none or the picture is not understood. */
export async function shrinkPicture(work: PictureWork, stream: Stream, use: PictureUse): Promise<Candidate> {
  const { objects, streams, folder, mostSamples } = work;
  const picture = await describePicture(objects, streams, stream);
  if (!picture) return undefined;
  const codec = filtersOf(objects, stream.dict).at(-1)?.name;
  const wasLossy = codec === "/DCTDecode" || codec === "/JPXDecode";
  const isTransparent = use.isSoftMask || Boolean(stream.dict["/SMask"] ?? stream.dict["/Mask"]);
  const isSpared = use.loss?.isSparing && (wasLossy || isTransparent || picture.channels === 4);
  const loss = isSpared ? undefined : use.loss;
  const isBilevel = picture.bits === 1 && picture.channels === 1;
  const size = loss && !isBilevel ? targetSize(picture, use.drawn, loss) : picture;
  // A JPEG is shrunk while it is read, so it is never in memory at its full size.
  const held = codec === "/DCTDecode" ? size : picture;
  if (held.width * held.height * picture.channels > mostSamples) return undefined;
  const unpacked = await unpack(objects, stream, mostSamples * 2);
  if (!unpacked) return undefined;

  const isExact = !loss && !isBilevel;
  if (isExact && (unpacked.codec || picture.bits !== 8 || picture.palette)) {
    return unpacked.codec ? undefined : deflated(unpacked.data);
  }
  const factor = isBilevel ? bilevelFactor(picture, use) : 1;
  if (codec === "/CCITTFaxDecode" && factor === 1) return undefined;
  const raster = await decodePicture(objects, picture, unpacked, size, folder);
  if (!raster) return undefined;

  if (isBilevel) {
    const fax = await encodeBilevel(raster, factor);
    return smallest([fax, unpacked.codec ? undefined : await deflated(unpacked.data)]);
  }
  if (!wasLossy && !use.isSoftMask && isBilevelInGrey(picture, stream, raster)) {
    const fax = await encodeBilevel(raster, bilevelFactor(picture, use));
    if (fax && fax.data.length < stream.length) return fax;
  }
  if (!loss) return smallest([await asFlate(raster), await asPredictedFlate(raster)]);

  const best = smallest(await encodeTones(picture, raster, size, loss, { wasLossy, isSoftMask: use.isSoftMask }));
  if (!best || best.data.length > stream.length * WORTHWHILE) return undefined;
  // A palette has been looked up, so the samples are now in its base colour space.
  const colours = picture.palette && { "/ColorSpace": picture.space, "/Decode": null };
  return { data: best.data, entries: { ...colours, ...best.entries } };
}

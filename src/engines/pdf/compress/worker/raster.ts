import type { Sharp } from "sharp";
import { openImage } from "../../../../system/sharp";
import type { Dict, Value } from "../../worker/objects";
import { asNumber, deflated, type Encoded } from "../../worker/streams";

// Samples keep their meaning throughout: nothing here converts colours, so a picture's colour space still holds.

export type Size = { width: number; height: number };

/** One byte for each sample, and 1, 3 or 4 samples for each pixel. */
export type Raster = Size & { channels: number; data: Buffer };

const TIFF_TAG = {
  width: 256,
  height: 257,
  bitsPerSample: 258,
  photometric: 262,
  stripOffsets: 273,
  samplesPerPixel: 277,
  stripByteCounts: 279,
};
const TIFF_CMYK = 5;
const TIFF_SHORT = 3;
const TIFF_LONG = 4;
const TALLEST_TIFF_STRIP = 32_768;

/** sharp takes four raw channels for RGB with alpha, and a TIFF is the simplest way to tell it otherwise. */
function cmykTiff({ width, height, data }: Raster): Buffer {
  const header = Buffer.alloc(128);
  const fields = [
    [TIFF_TAG.width, width],
    [TIFF_TAG.height, height],
    [TIFF_TAG.bitsPerSample, 8],
    [TIFF_TAG.photometric, TIFF_CMYK],
    [TIFF_TAG.stripOffsets, header.length],
    [TIFF_TAG.samplesPerPixel, 4],
    [TIFF_TAG.stripByteCounts, data.length],
  ] as const;
  header.write("II*\0\x08", "latin1");
  let at = header.writeUInt16LE(fields.length, 8);
  for (const [tag, value] of fields) {
    at = header.writeUInt16LE(tag, at);
    at = header.writeUInt16LE(TIFF_LONG, at);
    at = header.writeUInt32LE(1, at);
    at = header.writeUInt32LE(value, at);
  }
  return Buffer.concat([header, data]);
}

function keepingChannels(image: Sharp, channels: number): Sharp {
  if (channels === 4) return image.pipelineColourspace("cmyk").toColourspace("cmyk");
  return image.toColourspace(channels === 1 ? "b-w" : "srgb");
}

function open(raster: Raster): Sharp {
  const { width, height, channels, data } = raster;
  if (channels === 4) return keepingChannels(openImage(cmykTiff(raster), { unlimited: true }), channels);
  return keepingChannels(openImage(data, { raw: { width, height, channels: channels === 1 ? 1 : 3 } }), channels);
}

async function rasterOf(image: Sharp): Promise<Raster> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, channels: info.channels, data };
}

/** libvips inverts CMYK whenever it reads or writes a JPEG. In a PDF, only the Decode array does. */
function asInJpeg(raster: Raster): Raster {
  return raster.channels === 4 ? { ...raster, data: Buffer.from(raster.data.map((sample) => 255 - sample)) } : raster;
}

/** Undefined unless the JPEG is what the PDF says that it is. */
export async function readJpeg(data: Buffer, stated: Size, channels: number, size: Size): Promise<Raster | undefined> {
  const image = openImage(data, { ignoreIcc: true, failOn: "warning" });
  const found = await image.metadata();
  const isAsStated = found.width === stated.width && found.height === stated.height && found.channels === channels;
  if (found.format !== "jpeg" || !isAsStated) return undefined;
  const resized = image.resize(size.width, size.height, { fit: "fill", fastShrinkOnLoad: false });
  return asInJpeg(await rasterOf(keepingChannels(resized, channels)));
}

export async function resample(raster: Raster, { width, height }: Size): Promise<Raster> {
  if (raster.width === width && raster.height === height) return raster;
  return rasterOf(open(raster).resize(width, height, { fit: "fill" }));
}

/** Spreads samples of 1, 2 or 4 bits to a byte each, and cuts those of 16 to 8. `scale` stretches them to 0–255. */
export function widenSamples(packed: Buffer, perRow: number, rows: number, bits: number, scale: boolean): Buffer {
  if (bits === 8) return packed.subarray(0, perRow * rows);
  const samples = Buffer.alloc(perRow * rows);
  const rowBytes = Math.ceil((perRow * bits) / 8);
  const kept = Math.min(bits, 8);
  const most = 2 ** kept - 1;
  const factor = scale ? 255 / most : 1;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < perRow; column++) {
      const bit = column * bits;
      const byte = packed[row * rowBytes + (bit >> 3)] ?? 0;
      samples[row * perRow + column] = ((byte >> (8 - kept - (bit & 7))) & most) * factor;
    }
  }
  return samples;
}

function shape({ width, height }: Size, bits: number): Dict {
  return { "/Width": asNumber(width), "/Height": asNumber(height), "/BitsPerComponent": asNumber(bits) };
}

export async function asJpeg(raster: Raster, quality: number, fullChroma: boolean): Promise<Encoded> {
  const chromaSubsampling = fullChroma || raster.channels !== 3 ? "4:4:4" : "4:2:0";
  const tuning = { trellisQuantisation: true, overshootDeringing: true, quantisationTable: 3, progressive: true };
  const data = await open(asInJpeg(raster))
    .jpeg({ quality, chromaSubsampling, ...tuning })
    .toBuffer();
  return { data, entries: { ...shape(raster, 8), "/Filter": "/DCTDecode", "/DecodeParms": null } };
}

function pngChunks(png: Buffer, type: string): Buffer {
  const chunks: Buffer[] = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    const isWanted = png.toString("latin1", at + 4, at + 8) === type;
    if (isWanted) chunks.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return Buffer.concat(chunks);
}

/** A PNG's data is a Flate stream with predictors, exactly as PDF has them. */
function fromPng(png: Buffer, size: Size, channels: number): Encoded {
  const bits = pngChunks(png, "IHDR").readUInt8(8);
  const parameters = {
    "/Predictor": asNumber(15),
    "/Colors": asNumber(channels),
    "/BitsPerComponent": asNumber(bits),
    "/Columns": asNumber(size.width),
  };
  const entries = { ...shape(size, bits), "/Filter": "/FlateDecode", "/DecodeParms": parameters };
  return { data: pngChunks(png, "IDAT"), entries };
}

export async function asFlate(raster: Raster): Promise<Encoded> {
  const { data, entries } = await deflated(raster.data);
  return { data, entries: { ...shape(raster, 8), ...entries } };
}

export async function asPredictedFlate(raster: Raster): Promise<Encoded | undefined> {
  if (raster.channels === 4) return undefined;
  const png = await open(raster).png({ adaptiveFiltering: true, compressionLevel: 7 }).toBuffer();
  return fromPng(png, raster, raster.channels);
}

/** The root of the mean squared error, in levels of 255, above which a palette shows as bands. */
const LARGEST_PALETTE_ERROR = 2.5;

/** Undefined if `colours` are too few for the picture. `base` is the colour space of its samples. */
export async function asPalette(raster: Raster, base: Value, colours: number): Promise<Encoded | undefined> {
  if (raster.channels === 4) return undefined;
  const png = await open(raster).toColourspace("srgb").png({ palette: true, colours, dither: 0, effort: 3 }).toBuffer();
  const { data } = await rasterOf(keepingChannels(openImage(png), raster.channels));
  let squares = 0;
  for (let at = 0; at < data.length; at++) squares += ((data[at] ?? 0) - (raster.data[at] ?? 0)) ** 2;
  if (Math.sqrt(squares / data.length) > LARGEST_PALETTE_ERROR) return undefined;

  const palette = Buffer.from(pngChunks(png, "PLTE").filter((_, at) => raster.channels === 3 || at % 3 === 0));
  const space = ["/Indexed", base, asNumber(palette.length / raster.channels - 1), `b:${palette.toString("hex")}`];
  const indexes = fromPng(png, raster, 1);
  return { data: indexes.data, entries: { ...indexes.entries, "/ColorSpace": space, "/Decode": null } };
}

/** The value of a field of a TIFF's first picture, if it has exactly one. */
function tiffField(tiff: Buffer, tag: number): number | undefined {
  const directory = tiff.readUInt32LE(4);
  for (let field = 0; field < tiff.readUInt16LE(directory); field++) {
    const at = directory + 2 + field * 12;
    if (tiff.readUInt16LE(at) !== tag || tiff.readUInt32LE(at + 4) !== 1) continue;
    return tiff.readUInt16LE(at + 2) === TIFF_SHORT ? tiff.readUInt16LE(at + 8) : tiff.readUInt32LE(at + 8);
  }
  return undefined;
}

/** CCITT Group 4, for a raster whose samples are all 0 or 255. It is the one strip of a TIFF. */
export async function asFax(raster: Raster): Promise<Encoded | undefined> {
  const tiff = await open(raster)
    .tiff({
      compression: "ccittfax4",
      bitdepth: 1,
      miniswhite: true,
      tileHeight: TALLEST_TIFF_STRIP,
      predictor: "none",
    })
    .toBuffer();
  const start = tiffField(tiff, TIFF_TAG.stripOffsets);
  const length = tiffField(tiff, TIFF_TAG.stripByteCounts);
  if (start === undefined || length === undefined) return undefined;
  const parameters = { "/K": asNumber(-1), "/Columns": asNumber(raster.width), "/Rows": asNumber(raster.height) };
  const entries = { ...shape(raster, 1), "/Filter": "/CCITTFaxDecode", "/DecodeParms": parameters };
  return { data: tiff.subarray(start, start + length), entries };
}

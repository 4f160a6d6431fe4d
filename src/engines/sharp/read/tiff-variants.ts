import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Metadata, Sharp } from "sharp";
import { startInWorker } from "../../../system/process";
import { openImage } from "../../../system/sharp";
import { readerOf } from "../codecs/bytes";
import { type Directory, numbersOf, readDirectories, TAG } from "../codecs/tiff";
import { type Measurements, toSixteenBits } from "../colour/measurements";
import { damaged, unsupported } from "../faults";
import type { ReadRequest } from "../job";
import { describePicture, openPixels, type Picture, plainPicture, toRgba } from "../picture";
import { openDeepSamples, tagsToKeep } from "./named-colour";

// The valid kinds of TIFF that libvips refuses, or shows wrongly.

const UNCOMPRESSED = 1;
const OLD_JPEG = 6;
const SEPARATE_PLANES = 2;
const UNSIGNED = 1;
const FLOAT = 3;
const PHOTOMETRIC = { blackIsZero: 1, rgb: 2 };

const COMPRESSIONS_LIBVIPS_LACKS: Record<number, string> = {
  [OLD_JPEG]: "old-style JPEG",
  34661: "JBIG",
  34887: "LERC",
  34925: "LZMA",
  50000: "ZSTD",
};

/** By libvips's name for a type of sample. */
const FULL_SCALES: Record<string, number> = { char: 127, short: 32_767, int: 2 ** 31 - 1, uint: 2 ** 32 - 1, float: 1 };

const numberOf = (directory: Directory, tag: number, usual = 1): number => numbersOf(directory.get(tag))[0] ?? usual;

const hasPlanes = (directory: Directory): boolean =>
  numberOf(directory, TAG.planarConfiguration) === SEPARATE_PLANES && numberOf(directory, TAG.samplesPerPixel) > 1;

/** What keeps libvips from decoding a page whose header it can read. */
function obstacleOf(directory: Directory): string | undefined {
  const compression = COMPRESSIONS_LIBVIPS_LACKS[numberOf(directory, TAG.compression)];
  if (compression) return `${compression} compression`;
  return hasPlanes(directory) && directory.has(TAG.tileWidth) ? "tiles in separate planes" : undefined;
}

/** Runs one of libtiff's programs, inside the sandbox that this worker is in, and gives the file that it wrote. */
async function rewritten(program: string, args: readonly string[], obstacle: string): Promise<Buffer> {
  const path = Bun.which(program);
  if (!path) throw unsupported("tiff", `it has ${obstacle}, for which the server needs the package libtiff-tools`);
  const folder = mkdtempSync(join(tmpdir(), "tiff-"));
  try {
    const output = join(folder, "page.tiff");
    const { code, stderr: complaint } = await startInWorker({ command: [path, ...args, output], env: {} }).exited;
    if (code === 0) return readFileSync(output);
    if (/No space left/.test(complaint)) throw new Error("No space left on device");
    if (/Read error|Decoding error|Not enough data/i.test(complaint))
      throw damaged("tiff", "its pixels cannot be decoded");
    throw unsupported("tiff", `it has ${obstacle}, in a form that libtiff cannot decode`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** One page, as a file of uncompressed strips. */
function asPlainStrips(input: string, page: number, obstacle: string): Promise<Buffer> {
  return rewritten("tiffcp", ["-c", "none", "-s", "-L", `${input},${page}`], obstacle);
}

async function openPage(
  input: string,
  page: number,
  directory: Directory | undefined,
  ignoreIcc = false,
): Promise<Sharp> {
  const obstacle = directory && obstacleOf(directory);
  if (!obstacle) return openImage(input, { page, ignoreIcc });
  // tiffcp cannot copy the subsampled colour of old-style JPEG.
  if (numberOf(directory, TAG.compression) === OLD_JPEG) {
    return openImage(await rewritten("tiff2rgba", ["-n", "-c", "none", input], obstacle), { page });
  }
  return openImage(await asPlainStrips(input, page, obstacle), { ignoreIcc });
}

function openMeasurements(measurements: Measurements, picture: Picture, request: ReadRequest): Sharp {
  const { samples, chosen } = toSixteenBits(measurements, true);
  if (chosen) {
    const range = [chosen.low, chosen.high].map((value) => Number(value.toPrecision(6))).join(" to ");
    request.warn("color_approximate", `The TIFF's samples have no fixed scale. ${range} is shown as black to white.`);
  }
  return openDeepSamples(samples, picture, { ...tagsToKeep(picture, request), profile: picture.profile });
}

/** libvips would cut such samples off at 0 and 255, and take float colour for linear light whatever its profile says. */
function withMeasurements(
  picture: Picture,
  header: Metadata,
  open: () => Promise<Sharp>,
  request: ReadRequest,
): Picture {
  const fullScale = FULL_SCALES[header.depth];
  if (!fullScale || !["b-w", "grey16", "srgb", "rgb16", "scrgb"].includes(header.space)) return picture;
  const openScaled = async (): Promise<Sharp> => {
    const unchanged = (await open()).autoOrient().pipelineColourspace(header.space).toColourspace(header.space);
    // sharp cuts negative numbers off a 16-bit picture, so they are lifted on their way out and lowered again.
    const lift = header.depth === "short" ? 2 ** 15 : 0;
    if (lift) unchanged.linear(1, lift);
    const { data, info } = await unchanged.raw({ depth: "float" }).toBuffer({ resolveWithObject: true });
    const values = new Float32Array(data.buffer, data.byteOffset, data.length / 4);
    const { channels } = info;
    if (channels > 4) throw unsupported("tiff", `it has ${channels} bands of measurements`);
    const hasAlpha = channels % 2 === 0;
    const lowered = (value: number, index: number): number =>
      hasAlpha && index % channels === channels - 1 ? value : value - lift;
    return openMeasurements(
      { values: lift ? values.map(lowered) : values, channels, hasAlpha, fullScale },
      picture,
      request,
    );
  };
  return { ...picture, bits: 16, orientation: 1, hadWiderSamples: true, open: openScaled };
}

/** The samples of a page of uncompressed strips, whose rows each start at a whole byte. */
function unpackSamples(file: Buffer, directory: Directory, rowLength: number, height: number): Float32Array {
  const bits = numberOf(directory, TAG.bitsPerSample);
  const offsets = numbersOf(directory.get(TAG.stripOffsets));
  const rowsPerStrip = numberOf(directory, TAG.rowsPerStrip, height) || height;
  const rowBytes = Math.ceil((rowLength * bits) / 8);
  const isBigEndian = file.toString("latin1", 0, 2) === "MM";
  const values = new Float32Array(rowLength * height);
  for (let y = 0; y < height; y++) {
    const start = (offsets[Math.floor(y / rowsPerStrip)] ?? file.length) + (y % rowsPerStrip) * rowBytes;
    if (start + rowBytes > file.length) throw damaged("tiff", "it ends before its last row");
    for (let x = 0; x < rowLength; x++) {
      const at = start + Math.floor((x * bits) / 8);
      if (bits === 64) {
        values[y * rowLength + x] = isBigEndian ? file.readDoubleBE(at) : file.readDoubleLE(at);
        continue;
      }
      const threeBytes = ((file[at] ?? 0) << 16) | ((file[at + 1] ?? 0) << 8) | (file[at + 2] ?? 0);
      values[y * rowLength + x] = (threeBytes >> (24 - bits - ((x * bits) % 8))) & (2 ** bits - 1);
    }
  }
  return values;
}

/** Whether the samples are of a width for which libvips does not read even the header. */
function hasOddSamples(directory: Directory): boolean {
  const bits = numberOf(directory, TAG.bitsPerSample);
  const format = numberOf(directory, TAG.sampleFormat);
  const isDouble = bits === 64 && format === FLOAT;
  return isDouble || (bits > 8 && bits < 16 && format === UNSIGNED);
}

function readOddSamples(request: ReadRequest, page: number, directory: Directory): Picture {
  const bits = numberOf(directory, TAG.bitsPerSample);
  const channels = numberOf(directory, TAG.samplesPerPixel);
  const photometric = numberOf(directory, TAG.photometric);
  const obstacle = `${bits} bits a sample`;
  const isGreyOrRgb = photometric === (channels < 3 ? PHOTOMETRIC.blackIsZero : PHOTOMETRIC.rgb);
  if (!isGreyOrRgb || channels > 4 || hasPlanes(directory) || numberOf(directory, TAG.orientation) !== 1) {
    throw unsupported("tiff", `it has ${obstacle}, and is not a plain upright grey or RGB picture`);
  }
  const size = { width: numberOf(directory, TAG.width, 0), height: numberOf(directory, TAG.height, 0) };
  if (size.width * size.height * channels === 0) throw damaged("tiff", "it has no size");
  const hasAlpha = channels % 2 === 0;
  const storedProfile = directory.get(TAG.profile);
  const profile = storedProfile instanceof Map ? undefined : storedProfile?.bytes;
  const open = async (): Promise<Sharp> => {
    const isPlain = numberOf(directory, TAG.compression) === UNCOMPRESSED && !directory.has(TAG.tileWidth);
    const file = isPlain ? readFileSync(request.input) : await asPlainStrips(request.input, page, obstacle);
    const layout = isPlain ? directory : (readDirectories(readerOf(file))[0] ?? directory);
    const values = unpackSamples(file, layout, size.width * channels, size.height);
    if (bits === 64) return openMeasurements({ values, channels, hasAlpha, fullScale: 1 }, picture, request);
    const { samples } = toSixteenBits({ values, channels, hasAlpha, fullScale: 2 ** bits - 1 }, false);
    return openDeepSamples(samples, size, { profile });
  };
  const picture: Picture = {
    ...plainPicture(size, hasAlpha, open),
    colour: channels < 3 ? "grey" : "rgb",
    bits: 16,
    profile,
    hadWiderSamples: bits === 64,
  };
  return picture;
}

/** sharp clips the alpha of 16-bit CMYK to 8 bits instead of scaling it, so all that is partly clear turns solid. */
function withDeepAlpha(picture: Picture): Picture {
  const open = async (): Promise<Sharp> => {
    const pixels = await toRgba((await picture.open()).autoOrient());
    const inks = (await picture.open()).autoOrient().pipelineColourspace("cmyk").toColourspace("cmyk");
    const samples = await inks.raw({ depth: "ushort" }).toBuffer();
    const bytesPerPixel = samples.length / (pixels.width * pixels.height);
    for (let pixel = 0; pixel < pixels.width * pixels.height; pixel++) {
      // The alpha is a pixel's last sample, and its high byte comes second.
      pixels.data[pixel * 4 + 3] = samples.readUInt8((pixel + 1) * bytesPerPixel - 1);
    }
    return openPixels(pixels);
  };
  return { ...plainPicture(picture, true, open), dpi: picture.dpi };
}

/** A BigTIFF has no `directory`, and is read only as far as libvips can. */
export async function readTiffPage(request: ReadRequest, page: number, directory?: Directory): Promise<Picture> {
  if (directory && hasOddSamples(directory)) return readOddSamples(request, page, directory);
  const header = await openImage(request.input, { page }).metadata();
  const picture = describePicture(header, () => openPage(request.input, page, directory));
  if (picture.colour === "cmyk" && picture.bits === 16 && picture.hasAlpha) return withDeepAlpha(picture);
  return withMeasurements(picture, header, () => openPage(request.input, page, directory, true), request);
}

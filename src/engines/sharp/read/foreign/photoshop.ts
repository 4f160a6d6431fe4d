import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { withFileReader } from "../../codecs/bytes";
import { type PsdHeader, type PsdMode, readPsdHeader } from "../../codecs/psd";
import { type Directory, HEADER_LENGTH, longs, readExif, TAG, type Value, writeDirectory } from "../../codecs/tiff";
import { removeWhiteMatte } from "../../colour/matte";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import { descriptiveTags } from "../../metadata";
import type { Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { readTiff } from "../tiff";
import type { ForeignPicture } from "./header";

// ffmpeg reads PSD too, but takes Lab for RGB. ImageMagick is asked for bare samples, because its versions differ in
// what they make of further channels, such as spot colours.

/** ImageMagick's name for the samples, and TIFF's number for them. */
type Samples = { name: string; colours: number; photometric: number };

const GREY: Samples = { name: "gray", colours: 1, photometric: 1 };
const RGB: Samples = { name: "rgb", colours: 3, photometric: 2 };
const CMYK: Samples = { name: "cmyk", colours: 4, photometric: 5 };
const SAMPLES: Record<PsdMode, Samples> = {
  bitmap: GREY,
  grey: GREY,
  duotone: GREY,
  indexed: RGB,
  rgb: RGB,
  lab: RGB,
  cmyk: CMYK,
};

const EXTRA_SAMPLES_TAG = 338;
const UNASSOCIATED_ALPHA = 2;
const TIFF_TYPE = { short: 3, bytes: 7 };

type Merged = PsdHeader & { samples: Samples; channels: number; depth: 8 | 16 };

const shorts = (...numbers: number[]): Value => ({
  type: TIFF_TYPE.short,
  bytes: Buffer.from(Uint16Array.from(numbers).buffer),
});

async function decodeSamples(merged: Merged, request: ReadRequest): Promise<Buffer> {
  const { width, height, mode, samples, channels, depth, hasTransparency } = merged;
  const output = workingFile(request, "samples");
  const reader = ["-define", "psd:alpha-unblend=off", `psd:${request.input}[0]`];
  const colours = mode === "lab" ? ["-colorspace", "sRGB"] : [];
  const writer = ["-depth", String(depth), "-endian", "LSB", `${samples.name}${hasTransparency ? "a" : ""}:${output}`];
  const { succeeded, stderr } = await runProgram(["convert", ...reader, ...colours, ...writer], output);
  if (/not supported|not authorized|security policy/i.test(stderr)) throw unsupported("psd", "ImageMagick refuses it");
  // ImageMagick 6 takes every indexed document for a damaged one.
  if (!succeeded && mode === "indexed") throw unsupported("psd", "it has indexed colours. Change its mode to RGB");
  const bytes = succeeded && !/end-of-file|insufficient image data/i.test(stderr) ? readFileSync(output) : undefined;
  if (bytes?.length !== (width * height * channels * depth) / 8) throw damaged("psd", "its pixels cannot be decoded");
  rmSync(output);
  if (hasTransparency) {
    const values = depth === 8 ? bytes : new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
    removeWhiteMatte(values, channels, samples === CMYK ? 0 : 2 ** depth - 1);
  }
  return bytes;
}

/** Only TIFF can take CMYK and a profile into libvips. */
function writeAsTiff(path: string, merged: Merged, pixels: Buffer): void {
  const { width, height, channels, depth, profile } = merged;
  const padding = Buffer.alloc(pixels.length % 2);
  const directoryAt = HEADER_LENGTH + pixels.length + padding.length;
  const directory: Directory = new Map([
    [TAG.width, longs([width])],
    [TAG.height, longs([height])],
    [TAG.bitsPerSample, shorts(...Array<number>(channels).fill(depth))],
    [TAG.photometric, shorts(merged.samples.photometric)],
    [TAG.stripOffsets, longs([HEADER_LENGTH])],
    [TAG.samplesPerPixel, shorts(channels)],
    [TAG.rowsPerStrip, longs([height])],
    [TAG.stripByteCounts, longs([pixels.length])],
  ]);
  if (merged.hasTransparency) directory.set(EXTRA_SAMPLES_TAG, shorts(UNASSOCIATED_ALPHA));
  if (profile && merged.mode !== "lab") directory.set(TAG.profile, { type: TIFF_TYPE.bytes, bytes: profile });
  writeFileSync(path, "II*\0");
  for (const part of [longs([directoryAt]).bytes, pixels, padding, writeDirectory(directory, directoryAt)]) {
    appendFileSync(path, part);
  }
}

async function decode(header: PsdHeader, request: ReadRequest): Promise<Source> {
  const { mode, bits, dpi, exif } = header;
  if (!mode) throw unsupported("psd", "it holds separate inks. Change its mode to RGB or CMYK");
  if (!header.hasMergedPicture) {
    throw unsupported("psd", "it was saved without its merged picture. Save it again with Maximize Compatibility");
  }
  const samples = SAMPLES[mode];
  const channels = samples.colours + Number(header.hasTransparency);
  const merged: Merged = { ...header, samples, channels, depth: bits > 8 ? 16 : 8 };
  const input = workingFile(request, "merged.tiff");
  writeAsTiff(input, merged, await decodeSamples(merged, request));

  if (header.hasTransparentColour)
    request.warn("transparency_dropped", "The palette's transparent colour became opaque.");
  if (mode === "duotone") request.warn("color_approximate", "The picture is a duotone, whose inks became grey.");
  if (mode === "lab") request.warn("color_approximate", "The picture's Lab colours were converted without a profile.");
  if (request.preserveMetadata) {
    request.warn("metadata_dropped", "Of a Photoshop document's metadata, only the main EXIF tags are kept.");
  }
  const [picture] = (await readTiff({ ...request, input })).pages;
  const tiffTags = descriptiveTags((exif && readExif(exif)) ?? new Map());
  const described = { dpi: dpi?.x && dpi.y ? dpi : undefined, pixelAspect: undefined, hadWiderSamples: bits > 16 };
  return { pages: [{ ...picture, ...described, tiffTags, tagged: tiffTags.size > 0 }] };
}

export function openPhotoshop(input: string): ForeignPicture {
  const header = withFileReader(input, readPsdHeader);
  return { width: header.width, height: header.height, decode: (request) => decode(header, request) };
}

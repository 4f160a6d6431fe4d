import { withFileReader } from "../../codecs/bytes";
import { type PsdHeader, type PsdMode, readPsdHeader } from "../../codecs/psd";
import { damaged, unsupported } from "../../faults";
import type { ReadRequest } from "../../job";
import type { Source } from "../../picture";
import { runProgram, workingFile } from "../../programs";
import { readTiff } from "../tiff";
import type { ForeignPicture } from "./header";

// ffmpeg reads PSD too, but drops the profile, and takes Lab for RGB.

/** Left to itself, ImageMagick picks a type by the pixels, which the document's profile may then not fit. */
const TYPES: Record<PsdMode, string> = {
  bitmap: "Bilevel",
  grey: "Grayscale",
  duotone: "Grayscale",
  indexed: "TrueColor",
  rgb: "TrueColor",
  lab: "TrueColor",
  cmyk: "ColorSeparation",
};

async function decode(header: PsdHeader, request: ReadRequest): Promise<Source> {
  const { mode, bits, hasTransparency } = header;
  if (!mode) throw unsupported("psd", "it holds separate inks. Change its mode to RGB or CMYK");
  if (!header.hasMergedPicture) {
    throw unsupported("psd", "it was saved without its merged picture. Save it again with Maximize Compatibility");
  }
  const output = workingFile(request, "merged.tiff");
  // An indexed picture has no channel for its transparency, but one colour of its palette may be transparent.
  const keepsAlpha = hasTransparency || mode === "indexed";
  const command = [
    "convert",
    // Photoshop blends the merged picture's soft edges with white, which is undone where they are transparent.
    ...(hasTransparency ? [] : ["-define", "psd:alpha-unblend=off"]),
    `psd:${request.input}[0]`,
    ...(keepsAlpha ? [] : ["-alpha", "off"]),
    ...(mode === "lab" ? ["+profile", "icc", "-colorspace", "sRGB"] : []),
    ...["-type", `${TYPES[mode]}${keepsAlpha ? "Alpha" : ""}`, "-depth", String(Math.min(bits, 16))],
    ...["-compress", "none", "-define", "tiff:alpha=unassociated", `tiff:${output}`],
  ];
  const { succeeded, stderr } = await runProgram(command, output);
  if (/not supported|not authorized|security policy/i.test(stderr)) throw unsupported("psd", "ImageMagick refuses it");
  // ImageMagick 6 takes every indexed document for a damaged one.
  if (!succeeded && mode === "indexed") throw unsupported("psd", "it has indexed colours. Change its mode to RGB");
  if (!succeeded || /end-of-file|insufficient image data/i.test(stderr))
    throw damaged("psd", "its pixels cannot be decoded");
  if (mode === "duotone") request.warn("color_approximate", "The picture is a duotone, whose inks became grey.");
  if (mode === "lab") request.warn("color_approximate", "The picture's Lab colours were converted without a profile.");
  if (request.preserveMetadata) request.warn("metadata_dropped", "A Photoshop document's EXIF data is not kept.");
  const [picture] = (await readTiff({ ...request, input: output })).pages;
  return { pages: [{ ...picture, hadWiderSamples: bits > 16 }] };
}

export function openPhotoshop(input: string): ForeignPicture {
  const header = withFileReader(input, readPsdHeader);
  return { width: header.width, height: header.height, decode: (request) => decode(header, request) };
}

import type { Sharp } from "sharp";
import { openImage } from "../../../system/sharp";
import { asBuffer } from "../codecs/bytes";
import { type Attachments, wrapAsPng } from "../codecs/png";
import { withoutOrientation } from "../codecs/tiff";
import { type ColourCodes, type ColourSpace, isSrgb, spaceOfCodes } from "../colour/space";
import { toneMap } from "../colour/tone-map";
import type { ReadRequest } from "../job";
import type { Picture, Size } from "../picture";

// libvips ignores a colour space that a file names without a profile. Such pixels are taken out of it and handed back.

/** Undefined where the pixels can be taken for sRGB. */
export function namedSpace(codes: ColourCodes | undefined, { warn }: ReadRequest): ColourSpace | undefined {
  if (!codes) return undefined;
  const space = spaceOfCodes(codes);
  if (!space) {
    const names = `primaries ${codes.primaries}, transfer ${codes.transfer}`;
    warn("color_approximate", `The picture's colour space (${names}) is not known, and was read as sRGB.`);
  }
  return space && !isSrgb(space) ? space : undefined;
}

/** The tags to hand on with pixels that are already upright. */
export function tagsToKeep({ exif, xmp }: Picture, { preserveMetadata }: ReadRequest): Attachments {
  if (!preserveMetadata) return {};
  const hasPrefix = exif && asBuffer(exif).toString("latin1", 0, 4) === "Exif";
  return { exif: exif && withoutOrientation(exif.subarray(hasPrefix ? 6 : 0)), xmp };
}

/** Opens interleaved samples. Their bytes are swapped in place. */
export function openDeepSamples(samples: Uint16Array, { width, height }: Size, attachments: Attachments): Sharp {
  const channels = samples.length / (width * height);
  const bytes = Buffer.from(samples.buffer, samples.byteOffset, samples.byteLength).swap16();
  const row = (y: number): Uint8Array => bytes.subarray(y * width * channels * 2);
  const raster = { width, height, hasAlpha: channels % 2 === 0, isGrey: channels < 3, bits: 16, row } as const;
  return openImage(wrapAsPng(raster, attachments));
}

async function deepSamplesOf(picture: Picture): Promise<Uint16Array> {
  const image = (await picture.open()).autoOrient().toColourspace("rgb16");
  const bytes = await image.raw({ depth: "ushort" }).toBuffer();
  return new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
}

export function toneMapped(picture: Picture, space: ColourSpace, request: ReadRequest): Picture {
  const curve = String(space.transfer).toUpperCase();
  request.warn("hdr_tone_mapped", `The HDR picture (${curve}) was mapped to ordinary brightness and sRGB colours.`);
  const open = async (): Promise<Sharp> => {
    const samples = await deepSamplesOf(picture);
    toneMap(samples, picture.hasAlpha ? 4 : 3, space);
    return openDeepSamples(samples, picture, tagsToKeep(picture, request));
  };
  return { ...picture, colour: "rgb", orientation: 1, open };
}

/** The same numbers, with a profile that says what they mean. */
export function withProfile(picture: Picture, profile: Uint8Array, request: ReadRequest): Picture {
  const { width, height, hasAlpha } = picture;
  const attachments = { ...tagsToKeep(picture, request), profile };
  const open = async (): Promise<Sharp> => {
    if (picture.bits === 16) return openDeepSamples(await deepSamplesOf(picture), picture, attachments);
    const bytes = await (await picture.open()).autoOrient().toColourspace("srgb").raw().toBuffer();
    const row = (y: number): Uint8Array => bytes.subarray(y * width * (hasAlpha ? 4 : 3));
    return openImage(wrapAsPng({ width, height, hasAlpha, bits: 8, row }, attachments));
  };
  return { ...picture, colour: "rgb", orientation: 1, profile, open };
}

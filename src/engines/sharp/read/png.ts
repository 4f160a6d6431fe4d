import { readFileSync } from "node:fs";
import type { Sharp } from "sharp";
import { openImage } from "../../../system/sharp";
import { composeApng, parseApng } from "../codecs/apng";
import { withFileReader } from "../codecs/bytes";
import { insertProfile, type PngHeader, readPngHeader } from "../codecs/png";
import { profileOf } from "../colour/profile";
import { areUsable, type Chromaticity, type ColourSpace, isHdr, isSrgb, type Primaries, SRGB } from "../colour/space";
import { unsupported } from "../faults";
import type { ReadRequest } from "../job";
import { hasOblongPixels } from "../layout";
import { openPixels, type Picture, type Source, toRgba, withPixelAspect } from "../picture";
import { namedSpace, toneMapped } from "./named-colour";
import { readNative } from "./native";

/** gAMA and cHRM hold their fractions multiplied by this. */
const UNIT = 100_000;

function primariesOf(chunk: Buffer | undefined): Primaries {
  if (chunk?.length !== 32) return SRGB;
  const point = (at: number): Chromaticity => [chunk.readUInt32BE(at) / UNIT, chunk.readUInt32BE(at + 4) / UNIT];
  const primaries = { white: point(0), red: point(8), green: point(16), blue: point(24) };
  return areUsable(primaries) ? primaries : SRGB;
}

function transferOf(chunk: Buffer | undefined): ColourSpace["transfer"] {
  if (chunk?.length !== 4) return "srgb";
  const exponent = UNIT / chunk.readUInt32BE(0);
  // Programs write a gamma of 2.2 when they mean sRGB.
  const isUsual = Math.abs(exponent - 2.2) < 0.05;
  return isUsual || exponent < 0.1 || exponent > 10 ? "srgb" : exponent;
}

/** Undefined where libvips gets the colours right by itself. */
function spaceOf(header: PngHeader, picture: Picture, request: ReadRequest): ColourSpace | undefined {
  if (picture.profile || header.has("sRGB")) return undefined;
  const [primaries, transfer] = header.get("cICP") ?? [];
  if (primaries !== undefined && transfer !== undefined) return namedSpace({ primaries, transfer }, request);
  const space = {
    primaries: picture.colour === "grey" ? SRGB : primariesOf(header.get("cHRM")),
    transfer: transferOf(header.get("gAMA")),
  };
  return isSrgb(space) ? undefined : space;
}

/**
 * pHYs counts the pixels in a unit of length, so a larger first number means narrower pixels. ffmpeg writes a pixel's
 * width and height there, which means the opposite, and names no unit. Nothing else in the file tells the two apart.
 */
function pixelAspectOf(chunk: Buffer | undefined, { warn }: ReadRequest): number | undefined {
  if (chunk?.length !== 9) return undefined;
  const pixelAspect = chunk.readUInt32BE(4) / chunk.readUInt32BE(0);
  const hasUnit = chunk.readUInt8(8) !== 0;
  if (hasUnit) return pixelAspect;
  if (hasOblongPixels({ pixelAspect })) {
    warn(
      "layout_approximate",
      "The PNG's pixels are not square, but programs disagree on which side its header calls longer. It was not stretched.",
    );
  }
  return undefined;
}

/** Gives the file, or a frame of it, the colours that its header names. */
function inSpace(picture: Picture, png: () => Buffer, space: ColourSpace | undefined, request: ReadRequest): Picture {
  if (!space) return picture;
  if (isHdr(space)) return toneMapped(picture, space, request);
  const profile = profileOf(space, picture.colour === "grey" ? "grey" : "rgb");
  return { ...picture, profile, open: async () => openImage(insertProfile(png(), profile)) };
}

export async function readPng(request: ReadRequest): Promise<Source> {
  const { input } = request;
  const header = withFileReader(input, readPngHeader);
  if (header.has("CgBI")) {
    throw unsupported("png", "it is in Apple's CgBI format, from inside an iOS app. Export it again as a standard PNG");
  }
  const [stored] = (await readNative(input)).pages;
  const space = spaceOf(header, stored, request);
  const first = inSpace(stored, () => readFileSync(input), space, request);
  const still = withPixelAspect({ pages: [first] }, pixelAspectOf(header.get("pHYs"), request));
  if (!header.has("acTL")) return still;

  // libvips sees only the first picture of an animated PNG.
  const apng = parseApng(readFileSync(input));
  const { width, height, frames, loop } = apng;
  if (frames.length < 2) return still;
  const decodeFrame = async (png: Uint8Array): Promise<Uint8Array> => {
    const [frame] = (await readNative(png)).pages;
    const coloured = inSpace(frame, () => Buffer.from(png), space, { ...request, warn: () => undefined });
    return (await toRgba(await coloured.open())).data;
  };
  const open = async (): Promise<Sharp> => {
    const data = await composeApng(apng, decodeFrame);
    return openPixels({ data, width, height: height * frames.length, channels: 4 }, height);
  };
  const delays = frames.map((frame) => frame.delayMs);
  return { ...still, animation: { frames: frames.length, delays, loop, open, decodedByUs: true } };
}

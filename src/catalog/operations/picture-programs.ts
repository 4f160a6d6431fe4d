import type { FormatId } from "../formats";
import { isCameraRaw } from "../formats/camera-raw";
import type { Requirement } from "./operation";

/** Programs for the formats that sharp does not know. */
export type PicturePrograms = Requirement & { programs: readonly string[] };

export const LIBRAW: PicturePrograms = {
  id: "libraw",
  package: "libraw-bin",
  programs: ["dcraw_emu", "raw-identify"],
};
export const LIBJXL: PicturePrograms = {
  id: "libjxl",
  package: "libjxl-tools",
  adds: "JPEG XL",
  programs: ["cjxl", "djxl", "jxlinfo"],
};
export const OPENJPEG: PicturePrograms = {
  id: "openjpeg",
  package: "libopenjp2-tools",
  adds: "JPEG 2000",
  programs: ["opj_decompress", "opj_dump"],
};
export const IMAGEMAGICK: PicturePrograms = {
  id: "imagemagick",
  package: "imagemagick",
  adds: "Photoshop documents",
  programs: ["convert"],
};
export const FFMPEG_PICTURES: PicturePrograms = {
  id: "ffmpeg-pictures",
  package: "ffmpeg 5.1 or newer",
  programs: ["ffmpeg"],
};

export const PICTURE_PROGRAMS = [LIBRAW, LIBJXL, OPENJPEG, IMAGEMAGICK, FFMPEG_PICTURES];

const BY_FORMAT: Partial<Record<FormatId, PicturePrograms>> = {
  jxl: LIBJXL,
  jp2: OPENJPEG,
  psd: IMAGEMAGICK,
  tga: FFMPEG_PICTURES,
  pnm: FFMPEG_PICTURES,
};

/** What the image engine needs to read or write these formats. sharp itself is part of the executable. */
export function programsFor(...formats: (FormatId | undefined)[]): PicturePrograms[] {
  return formats.flatMap((format) => (isCameraRaw(format) ? LIBRAW : ((format && BY_FORMAT[format]) ?? [])));
}

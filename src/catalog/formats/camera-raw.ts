import type { ImageFormat } from "./record";

/** Those that are told by code are built on TIFF. */
export const CAMERA_RAW_FORMATS = {
  dng: {
    kind: "image",
    label: "Digital negative",
    mime: "image/x-adobe-dng",
    aliases: ["image/dng"],
    extensions: ["dng"],
    signature: { by: "code" },
    largestSide: null,
  },
  cr2: {
    kind: "image",
    label: "Canon RAW 2 photo",
    mime: "image/x-canon-cr2",
    aliases: ["image/cr2"],
    extensions: ["cr2"],
    signature: { by: "code" },
    largestSide: null,
  },
  cr3: {
    kind: "image",
    label: "Canon RAW 3 photo",
    mime: "image/x-canon-cr3",
    aliases: ["image/cr3"],
    extensions: ["cr3"],
    signature: { by: "iso-brand", brand: /^crx /, among: "major" },
    largestSide: null,
  },
  nef: {
    kind: "image",
    label: "Nikon RAW photo",
    mime: "image/x-nikon-nef",
    aliases: ["image/nef", "image/x-nikon-nrw"],
    extensions: ["nef", "nrw"],
    signature: { by: "code" },
    largestSide: null,
  },
  arw: {
    kind: "image",
    label: "Sony RAW photo",
    mime: "image/x-sony-arw",
    aliases: ["image/arw", "image/x-sony-sr2"],
    extensions: ["arw", "sr2"],
    signature: { by: "code" },
    largestSide: null,
  },
  raf: {
    kind: "image",
    label: "Fujifilm RAW photo",
    mime: "image/x-fujifilm-raf",
    aliases: ["image/raf", "image/x-fuji-raf"],
    extensions: ["raf"],
    signature: { by: "file-type" },
    largestSide: null,
  },
  orf: {
    kind: "image",
    label: "Olympus RAW photo",
    mime: "image/x-olympus-orf",
    aliases: ["image/orf"],
    extensions: ["orf"],
    signature: { by: "magic", marks: ["IIRO\x08\0", "IIRS\x08\0", "MMOR\0\0"] },
    largestSide: null,
  },
  rw2: {
    kind: "image",
    label: "Panasonic RAW photo",
    mime: "image/x-panasonic-rw2",
    aliases: ["image/rw2", "image/x-panasonic-raw", "image/x-panasonic-raw2"],
    extensions: ["rw2", "rwl"],
    signature: { by: "magic", marks: ["IIU\0\x18\0\0\0", "IIU\0\x08\0\0\0"] },
    largestSide: null,
  },
  raw: {
    kind: "image",
    label: "RAW photo of another camera",
    mime: "image/x-dcraw",
    aliases: ["image/x-pentax-pef", "image/x-samsung-srw", "image/x-hasselblad-3fr", "image/x-epson-erf"],
    extensions: ["pef", "srw", "3fr", "erf"],
    signature: { by: "code" },
    largestSide: null,
  },
} as const satisfies Record<string, ImageFormat>;

export type CameraRaw = keyof typeof CAMERA_RAW_FORMATS;

export const CAMERA_RAW_IDS = Object.keys(CAMERA_RAW_FORMATS) as CameraRaw[];

export function isCameraRaw(format: string | undefined): format is CameraRaw {
  return format !== undefined && Object.hasOwn(CAMERA_RAW_FORMATS, format);
}

import { option, type Presets } from "./spec";

export const IMAGE_SOURCES = ["png", "jpg", "webp", "gif", "tiff", "avif", "heic", "bmp", "ico", "svg"] as const;
export const IMAGE_TARGETS = ["png", "jpg", "webp", "gif", "tiff", "avif", "ico", "pdf"] as const;
export const IMAGE_FITS = ["inside", "cover", "contain", "fill", "outside"] as const;

export type ImageSource = (typeof IMAGE_SOURCES)[number];
export type ImageTarget = (typeof IMAGE_TARGETS)[number];

/** The longest side, in pixels, that each target can hold. */
export const MAX_SIDE: Record<ImageTarget, number> = {
  png: 10_000_000,
  jpg: 65_500,
  webp: 16_383,
  gif: 65_535,
  tiff: 10_000_000,
  avif: 16_384,
  ico: 256,
  pdf: 65_500,
};

const MAX_REQUESTED_SIDE = 30_000;
const MAX_ICONS = 16;
const COLOUR_NAMES = "white black gray silver red maroon yellow olive lime green aqua teal blue navy fuchsia purple";

/** `#rrggbb` or a colour's name, from any accepted spelling. */
export function parseColour(text: string): string | undefined {
  const word = text.trim().toLowerCase().replace("grey", "gray");
  if (COLOUR_NAMES.split(" ").includes(word)) return word;
  const digits = /^#?([\da-f]{3}|[\da-f]{6})$/.exec(word)?.[1];
  return digits && `#${digits}`;
}

/** The distinct sizes of a list such as `16, 32,256`, smallest first. */
export function parseIconSizes(text: string): number[] | undefined {
  const words = text.split(",").map((word) => /^\s*(\d{1,3})(?:x\1)?\s*$/i.exec(word)?.[1]);
  const sizes = [...new Set(words.map(Number))].sort((a, b) => a - b);
  return sizes.length <= MAX_ICONS && sizes.every((size) => size >= 1 && size <= MAX_SIDE.ico) ? sizes : undefined;
}

export const IMAGE_PRESETS: Presets = [
  { id: "web", label: "Web", params: { quality: 82 } },
  { id: "high", label: "High quality", params: { quality: 92 } },
  { id: "lossless", label: "Lossless", params: { quality: 100 } },
];

const SIDE = {
  group: "Resize",
  help: "In pixels, after rotation. Given alone, it keeps the aspect ratio.",
  type: "integer",
  min: 1,
  max: MAX_REQUESTED_SIDE,
} as const;

export const WIDTH = option({ ...SIDE, key: "width", label: "Width" });
export const HEIGHT = option({ ...SIDE, key: "height", label: "Height" });

export const FIT = option({
  key: "fit",
  label: "Fit",
  group: "Resize",
  help: "With both width and height: stay inside them, cover and crop, contain and pad, fill and stretch, or reach outside.",
  type: "enum",
  values: IMAGE_FITS,
  default: "inside",
});

export const ROTATE = option({
  key: "rotate",
  label: "Rotate",
  group: "Transform",
  help: "Degrees clockwise, after the stored orientation.",
  type: "enum",
  values: ["0", "90", "180", "270"],
});

export const FLIP = option({
  key: "flip",
  label: "Flip",
  group: "Transform",
  help: "Mirror top to bottom, after rotation.",
  type: "boolean",
});

export const FLOP = option({
  key: "flop",
  label: "Flop",
  group: "Transform",
  help: "Mirror left to right, after rotation.",
  type: "boolean",
});

export const GRAYSCALE = option({
  key: "grayscale",
  label: "Grayscale",
  group: "Color",
  help: "Remove the colour.",
  type: "boolean",
});

export const BACKGROUND = option({
  key: "background",
  label: "Background",
  group: "Color",
  help: "Replaces transparency and fills padding, such as #ff8800 or black. Default: white in jpg, transparent elsewhere.",
  type: "string",
  check: (value) => (parseColour(value) ? undefined : `#rrggbb, #rgb or one of ${COLOUR_NAMES.replaceAll(" ", ", ")}`),
});

export const QUALITY = option({
  key: "quality",
  label: "Quality",
  group: "Output",
  help: "Overrides the preset. 100 is lossless wherever the format can be; png, tiff and ico always are.",
  type: "integer",
  min: 1,
  max: 100,
});

export const DPI = option({
  key: "dpi",
  label: "Resolution (dpi)",
  group: "Output",
  help: "The print resolution to record, which in a pdf sets the page size. The pixels stay as they are.",
  type: "integer",
  min: 1,
  max: 9600,
});

export const SIZES = option({
  key: "sizes",
  label: "Icon sizes",
  group: "Resize",
  help: "One square icon for each size, such as 16,32,256. Default: the usual sizes up to the picture's own.",
  type: "string",
  check: (value) =>
    parseIconSizes(value) ? undefined : `up to ${MAX_ICONS} sizes from 1 to ${MAX_SIDE.ico}, separated by commas`,
});

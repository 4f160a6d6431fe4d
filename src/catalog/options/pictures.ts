import { type FormatOfKind, formatsOfKind } from "../formats";
import { IMAGE_FORMATS } from "../formats/image";
import { PDF_FORMATS } from "../formats/pdf";
import { type OptionsOf, option, type Presets } from "./spec";

const RECORDS = { ...IMAGE_FORMATS, ...PDF_FORMATS };

export type ImageSource = FormatOfKind<"image">;

/** The formats that a picture can be written in: those whose record gives a largest side. */
export type ImageTarget = {
  [Id in keyof typeof RECORDS]: (typeof RECORDS)[Id]["largestSide"] extends number ? Id : never;
}[keyof typeof RECORDS];

export const IMAGE_TARGETS: readonly ImageTarget[] = formatsOfKind("image", "pdf").filter(
  (id): id is ImageTarget => RECORDS[id].largestSide !== null,
);

/** The longest side, in pixels, that a target can hold. */
export function largestSide(target: ImageTarget): number {
  return RECORDS[target].largestSide;
}

const MAX_REQUESTED_SIDE = 30_000;
const MAX_ICONS = 16;
const COLOURS: Record<string, string> = {
  white: "ffffff",
  black: "000000",
  gray: "808080",
  silver: "c0c0c0",
  red: "ff0000",
  maroon: "800000",
  yellow: "ffff00",
  olive: "808000",
  lime: "00ff00",
  green: "008000",
  aqua: "00ffff",
  teal: "008080",
  blue: "0000ff",
  navy: "000080",
  fuchsia: "ff00ff",
  purple: "800080",
};
const COLOUR_NAMES = Object.keys(COLOURS);

/** `#rrggbb` or a colour's name, from any accepted spelling. */
export function parseColour(text: string): string | undefined {
  const word = text.trim().toLowerCase().replace("grey", "gray");
  if (COLOUR_NAMES.includes(word)) return word;
  const digits = /^#?([\da-f]{3}|[\da-f]{6})$/.exec(word)?.[1];
  return digits && `#${digits}`;
}

/** Red, green and blue from 0 to 255, for a colour that `parseColour` accepts. */
export function channelsOf(text: string): number[] {
  const colour = parseColour(text) ?? "black";
  const digits = COLOURS[colour] ?? colour.slice(1);
  return [...Buffer.from(digits.length === 3 ? digits.replace(/./g, "$&$&") : digits, "hex")];
}

/** The distinct sizes of a list such as `16, 32,256`, smallest first. */
export function parseIconSizes(text: string): number[] | undefined {
  const words = text.split(",").map((word) => /^\s*(\d{1,3})(?:x\1)?\s*$/i.exec(word)?.[1]);
  const sizes = [...new Set(words.map(Number))].sort((a, b) => a - b);
  return sizes.length <= MAX_ICONS && sizes.every((size) => size >= 1 && size <= largestSide("ico"))
    ? sizes
    : undefined;
}

export type Region = { left: number; top: number; width: number; height: number };

/** Reads `left,top,width,height`, or `WIDTHxHEIGHT+LEFT+TOP` as other programs spell it. */
export function parseCrop(text: string): Region | undefined {
  const listed = /^(?<left>\d{1,8}), ?(?<top>\d{1,8}), ?(?<width>\d{1,8}), ?(?<height>\d{1,8})$/;
  const geometry = /^(?<width>\d{1,8})x(?<height>\d{1,8})\+(?<left>\d{1,8})\+(?<top>\d{1,8})$/;
  const { left, top, width, height } = (listed.exec(text.trim()) ?? geometry.exec(text.trim()))?.groups ?? {};
  const region = { left: Number(left), top: Number(top), width: Number(width), height: Number(height) };
  return region.width > 0 && region.height > 0 ? region : undefined;
}

export const WEB_QUALITY = 82;
export const HIGH_QUALITY = 92;

export const IMAGE_PRESETS: Presets = [
  { id: "web", label: "Web", params: { quality: WEB_QUALITY } },
  { id: "high", label: "High quality", params: { quality: HIGH_QUALITY } },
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
  values: ["inside", "cover", "contain", "fill", "outside"],
  default: "inside",
});

export const ENLARGE = option({
  key: "enlarge",
  label: "Enlarge",
  group: "Resize",
  help: "Whether a picture that is smaller than width or height is scaled up.",
  type: "boolean",
  default: "true",
});

export const CROP = option({
  key: "crop",
  label: "Crop",
  group: "Transform",
  help: "The part to keep, as left,top,width,height in pixels of the upright picture. It comes before rotate and resizing.",
  type: "string",
  check: (value) => (parseCrop(value) ? undefined : "left,top,width,height in pixels, such as 0,40,800,600"),
});

export const ROTATE = option({
  key: "rotate",
  label: "Rotate",
  group: "Transform",
  help: "Degrees clockwise, after the stored orientation.",
  type: "enum",
  values: ["0", "90", "180", "270"],
});

const DEGREES = { "0": 0, "90": 90, "180": 180, "270": 270 };

/** The option `rotate` as a number. */
export function degreesOf({ rotate = "0" }: OptionsOf<[typeof ROTATE]>): number {
  return DEGREES[rotate];
}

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
  check: (value) => (parseColour(value) ? undefined : `#rrggbb, #rgb or one of ${COLOUR_NAMES.join(", ")}`),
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

export const MAX_KB = option({
  key: "max_kb",
  label: "Largest size (kB)",
  group: "Output",
  help: "Lowers the quality no further than is needed to fit this many times 1024 bytes. A png also needs palette.",
  type: "integer",
  min: 1,
  max: 1_000_000,
});

export const PROGRESSIVE = option({
  key: "progressive",
  label: "Progressive",
  group: "Output",
  help: "Store the picture so that a coarse version shows while it loads.",
  type: "boolean",
});

export const PALETTE = option({
  key: "palette",
  label: "Palette",
  group: "Output",
  help: "Reduce a png to at most 256 colours, which makes it much smaller. A lower quality uses fewer.",
  type: "boolean",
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
    parseIconSizes(value) ? undefined : `up to ${MAX_ICONS} sizes from 1 to ${largestSide("ico")}, separated by commas`,
});

import { PAGE_PICTURES } from "./pages";
import { HEIGHT, IMAGE_PRESETS, largestSide, WIDTH } from "./pictures";
import { option } from "./spec";

const MAX_THUMBNAIL_SIDE = 4096;
const MAX_WIDTHS = 20;
const SET_FORMATS = ["webp", "avif", "jpg", "png", "gif"] as const;

export type SetFormat = (typeof SET_FORMATS)[number];

export const THUMBNAIL_FORMAT = option({
  key: "to",
  label: "Format",
  group: "Output",
  help: "The format of the thumbnail.",
  type: "enum",
  values: PAGE_PICTURES,
  default: "webp",
});

const SIDE = {
  help: "Of the box that the thumbnail fits, in pixels.",
  max: MAX_THUMBNAIL_SIDE,
  default: "320",
} as const;

export const THUMBNAIL_WIDTH = option({ ...WIDTH, ...SIDE });
export const THUMBNAIL_HEIGHT = option({ ...HEIGHT, ...SIDE });

/** The distinct widths of a list such as `640, 320`, smallest first. */
export function parseWidths(text: string): number[] | undefined {
  const numbers = text.split(",").map((word) => Number(/^\s*(\d{1,5})w?\s*$/.exec(word)?.[1]));
  const widths = [...new Set(numbers)].sort((a, b) => a - b);
  const isValid = widths.length <= MAX_WIDTHS && widths.every((width) => width >= 1 && width <= largestSide("webp"));
  return isValid ? widths : undefined;
}

/** The distinct formats of a list such as `webp, JPEG`, in its order. */
export function parseSetFormats(text: string): SetFormat[] | undefined {
  const words = text.split(",").map((word) => word.trim().toLowerCase().replace("jpeg", "jpg"));
  const formats = words.flatMap((word) => SET_FORMATS.filter((format) => format === word));
  return formats.length === words.length ? [...new Set(formats)] : undefined;
}

export const WIDTHS = option({
  key: "widths",
  label: "Widths",
  group: "Resize",
  help: "In pixels, such as 320,640,1280. Those above the picture's own width become that width, once.",
  type: "string",
  default: "320,640",
  check: (value) =>
    parseWidths(value) ? undefined : `up to ${MAX_WIDTHS} widths from 1 to ${largestSide("webp")}, separated by commas`,
});

export const FORMATS_OF_SET = option({
  key: "formats",
  label: "Formats",
  group: "Output",
  help: `Any of ${SET_FORMATS.join(", ")}, such as webp,avif.`,
  type: "string",
  default: "webp",
  check: (value) => (parseSetFormats(value) ? undefined : `some of ${SET_FORMATS.join(", ")}, separated by commas`),
});

export const PRESET_OF_SET = option({
  key: "preset",
  label: "Preset",
  group: "Output",
  help: "The quality, as in a conversion of a picture.",
  type: "enum",
  values: IMAGE_PRESETS.map(({ id }) => id),
  default: "web",
});

import { PAGE_RANGE } from "./pages";
import { BACKGROUND } from "./pictures";
import { option } from "./spec";

const LONGEST_TEXT = 500;
const MOST_LINES = 20;
const UNWRITABLE = /[^\P{Cc}\t\r\n]|\p{Cs}/u;
const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}]/u;

export const linesOf = (text: string): string[] => text.trim().split(/\r\n?|[\n\u2028\u2029]/);

function checkText(text: string): string | undefined {
  const isShort = text.length <= LONGEST_TEXT && linesOf(text).length <= MOST_LINES;
  if (isShort && VISIBLE.test(text) && !UNWRITABLE.test(text)) return undefined;
  return `visible text of at most ${LONGEST_TEXT} characters and ${MOST_LINES} lines`;
}

const PLACES = [
  "top-left",
  "top",
  "top-right",
  "left",
  "center",
  "right",
  "bottom-left",
  "bottom",
  "bottom-right",
] as const;

const POSITION = { key: "position", label: "Position", group: "Placement", type: "enum" } as const;

const MARGIN = option({
  key: "margin",
  label: "Margin (%)",
  group: "Placement",
  help: "The distance from the edges, in percent of the page's shorter side.",
  type: "number",
  min: 0,
  max: 40,
});

const FONT_SIZE = { key: "font_size", label: "Font size", group: "Text", type: "number", min: 1, max: 5000 } as const;

const COLOR = { key: "color", label: "Color", group: "Text", type: "string", check: BACKGROUND.check } as const;
const COLOR_HELP = "The text's colour, such as #cc0000 or navy.";

const FONT = option({
  key: "font",
  label: "Font",
  group: "Text",
  help: "An installed family, or serif or monospace. Other fonts fill in the letters that it lacks. Default: Liberation Sans.",
  type: "string",
  check: (value) => (/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,99}$/u.test(value) ? undefined : "the name of a font family"),
});

const BOLD = option({ key: "bold", label: "Bold", group: "Text", help: "Sets the text in bold.", type: "boolean" });

export const WATERMARK_OPTIONS = [
  option({
    key: "text",
    label: "Text",
    group: "Mark",
    help: "The words of the mark, in any script. A line break starts a new line.",
    type: "string",
    check: checkText,
  }),
  option({
    key: "image",
    label: "Image",
    group: "Mark",
    help: "The name of an asset to use instead of text: a picture, or a PDF or other document.",
    type: "string",
    check: (value) => (value === "" ? "the name of an asset" : undefined),
    assetNames: (value) => [value],
  }),
  option({
    key: "opacity",
    label: "Opacity",
    group: "Mark",
    help: "1 is solid. Default: 0.3 for text or a picture in the centre or tiled, and otherwise 1.",
    type: "number",
    min: 0.01,
    max: 1,
  }),
  option({
    key: "angle",
    label: "Angle",
    group: "Placement",
    help: "Degrees anticlockwise. Default: 45 for text in the centre or tiled, and otherwise 0.",
    type: "number",
    min: -360,
    max: 360,
  }),
  option({
    ...POSITION,
    help: "Where on the page, as a viewer shows it. tile repeats the mark all over.",
    values: [...PLACES, "tile"],
    default: "center",
  }),
  option({
    key: "size",
    label: "Size (%)",
    group: "Placement",
    help: "100 is the largest that fits within the margins. The default depends on the mark and its position.",
    type: "number",
    min: 1,
    max: 100,
  }),
  { ...MARGIN, help: `${MARGIN.help} Default: 5, or 0 for a document.` },
  option({
    key: "under",
    label: "Under",
    group: "Placement",
    help: "Puts the mark behind the page's content, as for stationery. A scan hides it.",
    type: "boolean",
  }),
  option({ ...FONT_SIZE, help: "In points, or in pixels on a picture, instead of size. Text shrinks to fit." }),
  option({ ...COLOR, help: COLOR_HELP, default: "gray" }),
  FONT,
  BOLD,
  PAGE_RANGE,
] as const;

export const PAGE_NUMBER_OPTIONS = [
  option({
    key: "format",
    label: "Format",
    group: "Numbers",
    help: "The text on each page. {n} is its number, and {total} is the last number.",
    type: "string",
    default: "{n}",
    check: (value) =>
      checkText(value) ?? (/\{(n|total)\}/.test(value) ? undefined : "a text with {n} or {total} in it"),
  }),
  option({
    key: "start",
    label: "Start",
    group: "Numbers",
    help: "The number of the first page that gets one. Default: each page has its place in the file.",
    type: "integer",
    min: 0,
    max: 999_999_999_999,
  }),
  option({
    key: "digits",
    label: "Digits",
    group: "Numbers",
    help: "Pads {n} with zeros to this length, as for Bates numbers.",
    type: "integer",
    min: 1,
    max: 20,
    default: "1",
  }),
  option({ ...POSITION, help: "Where on the page, as a viewer shows it.", values: PLACES, default: "bottom" }),
  { ...MARGIN, default: "5" },
  option({ ...FONT_SIZE, help: "In points. Default: 10, and more on pages larger than A3. Text shrinks to fit." }),
  option({ ...COLOR, help: COLOR_HELP, default: "black" }),
  FONT,
  BOLD,
  PAGE_RANGE,
] as const;

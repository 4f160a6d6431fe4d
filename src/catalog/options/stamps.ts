import { PAGE_FILTER, PAGE_RANGE } from "./pages";
import { BACKGROUND } from "./pictures";
import { type OptionsOf, option } from "./spec";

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

const ALIGNMENTS = ["left", "center", "right", "justify"] as const;

export type Alignment = (typeof ALIGNMENTS)[number];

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

const OFFSET = { group: "Placement", type: "number", min: -100_000, max: 100_000 } as const;

/** For PDFs and pictures alike. */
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
    min: 0,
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
    key: "diagonal",
    label: "Diagonal",
    group: "Placement",
    help: "Lays the mark's longer side along a diagonal of the page, instead of angle. up rises to the right.",
    type: "enum",
    values: ["up", "down"],
  }),
  option({
    ...POSITION,
    help: "Where on the page, as a viewer shows it. tile repeats the mark all over.",
    values: [...PLACES, "tile"],
    default: "center",
  }),
  option({
    ...OFFSET,
    key: "offset_x",
    label: "Right by",
    help: "Moves the mark right, in points or a picture's pixels.",
  }),
  option({ ...OFFSET, key: "offset_y", label: "Up by", help: "Moves the mark up, in points or a picture's pixels." }),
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
  option({ key: "italic", label: "Italic", group: "Text", help: "Sets the text in italics.", type: "boolean" }),
  option({
    key: "align",
    label: "Alignment",
    group: "Text",
    help: "Of several lines. Default: to the side that position names, and otherwise center. On a picture, justify is left.",
    type: "enum",
    values: ALIGNMENTS,
  }),
  PAGE_RANGE,
  PAGE_FILTER,
] as const;

const LARGEST_PADDING = 1000;

/** Gives the top, right, bottom and left, from one to four numbers as CSS has them. */
export function parsePadding(text: string): number[] | undefined {
  const words = text.trim().split(/\s+/, 5);
  const isSound = words.every((word) => /^\d+(\.\d+)?$/.test(word) && Number(word) <= LARGEST_PADDING);
  const [top = 0, right = top, bottom = top, left = right] = words.map(Number);
  return isSound && words.length <= 4 ? [top, right, bottom, left] : undefined;
}

const LONGEST_LINK = 2000;

function checkLink(value: string): string | undefined {
  const isWeb = value.length <= LONGEST_LINK && /^https?:$/.test(URL.parse(value)?.protocol ?? "");
  return isWeb ? undefined : `an http or https address of at most ${LONGEST_LINK} characters`;
}

const IN_PDF = { group: "In a PDF" } as const;

/** A picture that is marked takes none of these. */
export const PDF_ONLY_MARK_OPTIONS = [
  option({
    ...IN_PDF,
    key: "page_share",
    label: "Share of the page (%)",
    help: "The mark's width in percent of the page's, instead of size. For a tall image, its height.",
    type: "number",
    min: 0.1,
    max: 100,
  }),
  option({
    ...IN_PDF,
    key: "scale",
    label: "Scale",
    help: "Multiplies the image's own size, instead of size. A pixel counts as a point.",
    type: "number",
    min: 0.001,
    max: 1000,
  }),
  option({
    ...IN_PDF,
    key: "fit",
    label: "Keep on the page",
    help: "With false, the mark is neither shrunk to fit nor moved in from the edge when it slants.",
    type: "boolean",
    default: "true",
  }),
  option({
    ...IN_PDF,
    key: "match_pages",
    label: "Match pages",
    help: "Each page gets the page of image that has its own number, whichever pages are marked.",
    type: "boolean",
  }),
  option({
    ...IN_PDF,
    key: "placeholders",
    label: "Placeholders",
    help: "In text, {n} is the page's number, {n+3} adds to it, {total} is the number of pages, and {{ is a brace.",
    type: "boolean",
  }),
  option({
    ...IN_PDF,
    key: "letters",
    label: "Letters",
    help: "Whether they are filled, have an outline of one point, or both. Default: filled.",
    type: "enum",
    values: ["filled", "outlined", "both"],
  }),
  option({ ...COLOR, ...IN_PDF, key: "outline_color", label: "Outline color", help: "Default: as color." }),
  option({ ...COLOR, ...IN_PDF, key: "background", label: "Background", help: "The colour of a box behind the text." }),
  option({
    ...IN_PDF,
    key: "padding",
    label: "Padding",
    help: "Points between the text and its box: one number, or up to four as in CSS, such as 4 12.",
    type: "string",
    check: (value) => (parsePadding(value) ? undefined : `one to four numbers from 0 to ${LARGEST_PADDING}`),
  }),
  option({
    ...IN_PDF,
    key: "border_width",
    label: "Border width",
    help: "Draws a border of this many points around the text's box.",
    type: "number",
    min: 0,
    max: 1000,
  }),
  option({
    ...COLOR,
    ...IN_PDF,
    key: "border_color",
    label: "Border color",
    help: "Default: as background, or else color.",
  }),
  option({ ...IN_PDF, key: "rounded", label: "Rounded", help: "Rounds the border's corners.", type: "boolean" }),
  option({
    ...IN_PDF,
    key: "link",
    label: "Link",
    help: "An address that a click on the mark opens.",
    type: "string",
    check: checkLink,
  }),
] as const;

export const PDF_MARK_OPTIONS = [...WATERMARK_OPTIONS, ...PDF_ONLY_MARK_OPTIONS] as const;

export type PdfMarkOptions = OptionsOf<typeof PDF_MARK_OPTIONS>;

/** The side that the lines of a text keep to. */
export function alignmentOf({ align, position }: { align?: Alignment; position: string }): Alignment {
  return align ?? (position.endsWith("left") ? "left" : position.endsWith("right") ? "right" : "center");
}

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

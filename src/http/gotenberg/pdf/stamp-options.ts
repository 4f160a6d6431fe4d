import { parseOption } from "../../../catalog/options/accept";
import { PDF_MARK_OPTIONS } from "../../../catalog/options/stamps";
import { messageOf } from "../../../core/errors";
import type { OptionValue } from "../../../core/records";
import { quoted } from "../../../core/spelling";
import { refuse } from "../fields";
import { type FromField, from } from "../route";

// The keys of `stampOptions` and `watermarkOptions` are those of pdfcpu, Gotenberg's default engine for marks.

type Options = Record<string, OptionValue | undefined>;

type Key = {
  /** Completes "KEY must be …". */
  expects: string;
  /** Gives our options, or undefined for a bad value. */
  read(value: string): Options | undefined;
  /** pdfcpu ignores such a key for a picture or a PDF. */
  forText?: true;
};

const DEFAULTS: Options = { position: "center", margin: 0, opacity: 1, fit: false };
const USUAL_POINTS = 24;
const USUAL_SHARE = 50;

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Undefined unless the text is one of these counts of numbers, and each lies within the limits. */
function numbersIn(text: string, counts: number[], min: number, max: number): number[] | undefined {
  const numbers = text.split(/[\s,]+/).map((word) => (DECIMAL.test(word) ? Number(word) : Number.NaN));
  return counts.includes(numbers.length) && numbers.every((each) => each >= min && each <= max) ? numbers : undefined;
}

function number(min: number, max: number, toOptions: (value: number) => Options): Key {
  function read(text: string): Options | undefined {
    const [value] = numbersIn(text, [1], min, max) ?? [];
    return value === undefined ? undefined : toOptions(value);
  }
  return { expects: `a number from ${min} to ${max}`, read };
}

/** `choices` leads from the spellings of each value, with spaces between them, to our value. */
function choice(option: string | undefined, choices: Record<string, string>): Key {
  const spellings = Object.entries(choices).flatMap(([words, value]) =>
    words.split(" ").map((word) => ({ word, value })),
  );
  function read(text: string): Options | undefined {
    const found = spellings.find(({ word }) => word.toLowerCase() === text.toLowerCase());
    return found && (option ? { [option]: found.value } : {});
  }
  return { expects: `one of ${spellings.map(({ word }) => word).join(", ")}`, read };
}

const COLOURS = new Map([
  ["black", "#000000"],
  ["darkgray", "#4d4d4d"],
  ["gray", "#808080"],
  ["lightgray", "#e6e6e6"],
  ["white", "#ffffff"],
  ["red", "#ff0000"],
  ["green", "#00ff00"],
  ["blue", "#0000ff"],
]);

function colourIn(text: string): string | undefined {
  if (/^#[\da-f]{6}$/i.test(text)) return text;
  const channels = numbersIn(text, [3], 0, 1)?.map((channel) => Math.round(channel * 255));
  return channels ? `#${Buffer.from(channels).toString("hex")}` : COLOURS.get(text.toLowerCase());
}

function colour(option: string): Key {
  const read = (text: string): Options | undefined => (colourIn(text) ? { [option]: colourIn(text) } : undefined);
  return { expects: "a colour, such as #808080, gray or 0.5 0.5 0.5", read, forText: true };
}

/** These have the same widths as the standard fonts of PDF. */
const FAMILIES = new Map([
  ["Helvetica", "Liberation Sans"],
  ["Times", "Liberation Serif"],
  ["Courier", "Liberation Mono"],
]);

/** A font has its PostScript name, such as Times-BoldItalic. The two symbol fonts would show other signs than the text's. */
function readFont(name: string): Options | undefined {
  if (name === "Symbol" || name === "ZapfDingbats") return undefined;
  const [suffix = ""] = /-(Roman|Regular|Bold|(Bold)?(Italic|Oblique))$/.exec(name) ?? [];
  const family = name.slice(0, name.length - suffix.length);
  return { font: FAMILIES.get(family) ?? family, bold: suffix.includes("Bold"), italic: /Italic|Oblique/.test(suffix) };
}

/** Without `abs` or `rel`, a factor above 1 is absolute. */
function readScale(text: string): Options | undefined {
  const [amount = "", unit, ...rest] = text.split(/\s+/);
  const [factor] = numbersIn(amount, [1], 0.001, 1000) ?? [];
  if (factor === undefined || rest.length > 0) return undefined;
  if (unit === "a" || unit === "abs" || (unit === undefined && factor > 1)) return { scale: factor };
  const isRelative = unit === undefined || unit === "r" || unit === "rel";
  return isRelative && factor <= 1 ? { page_share: factor * 100 } : undefined;
}

function readOffset(text: string): Options | undefined {
  const offset = numbersIn(text, [2], -100_000, 100_000);
  return offset && { offset_x: offset[0], offset_y: offset[1] };
}

function readMargins(text: string): Options | undefined {
  const margins = numbersIn(text, [1, 2, 3, 4], 0, 1000);
  return margins && { padding: margins.map((margin) => margin.toFixed(2)).join(" ") };
}

function readBorder(text: string): Options | undefined {
  const [amount = "", ...words] = text.split(/\s+/);
  const [width] = numbersIn(amount, [1], 0, 1000) ?? [];
  const named = words.filter((word) => word !== "round").join(" ");
  if (width === undefined || (named !== "" && !colourIn(named))) return undefined;
  return { border_width: width, border_color: colourIn(named), rounded: words.includes("round") };
}

const KEYS: Record<string, Key> = {
  fontname: {
    expects: "a font for text, such as Helvetica-Bold, and not a symbol font",
    read: readFont,
    forText: true,
  },
  points: { ...number(1, 5000, (font_size) => ({ font_size })), forText: true },
  // Our text finds its own direction and fonts, so these two change nothing.
  rtl: choice(undefined, { "on off true false t f": "" }),
  scriptname: choice(undefined, { "Hans Hant Hira Kana Jpan Hang Kore": "" }),
  position: choice("position", {
    "tl top-left": "top-left",
    "tc top-center": "top",
    "tr top-right": "top-right",
    "l left": "left",
    "c center": "center",
    "r right": "right",
    "bl bottom-left": "bottom-left",
    "bc bottom-center": "bottom",
    "br bottom-right": "bottom-right",
  }),
  offset: { expects: "two numbers, such as 10 -20", read: readOffset },
  scalefactor: { expects: "a factor, such as 0.5 rel (at most 1) or 2 abs", read: readScale },
  aligntext: {
    ...choice("align", {
      "l left": "left",
      "c center": "center",
      "r right": "right",
      "j justify justified": "justify",
    }),
    forText: true,
  },
  strokecolor: colour("outline_color"),
  fillcolor: colour("color"),
  color: colour("color"),
  backgroundcolor: colour("background"),
  bgcolor: colour("background"),
  rotation: number(-180, 180, (angle) => ({ angle })),
  diagonal: choice("diagonal", { 1: "up", 2: "down" }),
  opacity: number(0, 1, (opacity) => ({ opacity })),
  mode: { ...choice("letters", { 0: "filled", 1: "outlined", 2: "both" }), forText: true },
  rendermode: { ...choice("letters", { 0: "filled", 1: "outlined", 2: "both" }), forText: true },
  margins: { expects: "one to four numbers from 0 to 1000", read: readMargins, forText: true },
  border: { expects: "a width, which round and a colour may follow", read: readBorder, forText: true },
  url: { expects: "an address", read: (url) => ({ link: /^https?:\/\//i.test(url) ? url : `https://${url}` }) },
};

/** Any start of a key's name will do, if no other name starts so. */
function keyNamed(given: string, field: string): Key {
  const found = Object.entries(KEYS).filter(([name]) => name.startsWith(given.trim().toLowerCase()));
  const [first, second] = found;
  if (!first) refuse(field, `has the unknown key ${quoted(given)}. The keys are ${Object.keys(KEYS).join(", ")}`);
  if (second) refuse(field, `has the key ${quoted(given)}, which could mean ${first[0]} or ${second[0]}`);
  return first[1];
}

/** `points` counts only with an absolute scale, which multiplies it. */
function withSize(
  { font_size = USUAL_POINTS, scale, page_share = USUAL_SHARE, ...rest }: Options,
  isText: boolean,
): Options {
  if (scale === undefined) return { ...rest, page_share };
  return isText ? { ...rest, font_size: Number(font_size) * Number(scale) } : { ...rest, scale };
}

/** All these options come from one field, so a later refusal could not say which of them is wrong. */
function requireAcceptable(options: Options, field: string): void {
  for (const spec of PDF_MARK_OPTIONS) {
    try {
      if (options[spec.key] !== undefined) parseOption(spec, options[spec.key]);
    } catch (error) {
      refuse(field, `cannot be used, because the mark's ${messageOf(error).replace(/\.$/, "")}`);
    }
  }
}

/** Gives the options of our `watermark` step, with pdfcpu's defaults for whatever `given` leaves out. */
export function markOptions(given: Record<string, unknown>, field: string, isText: boolean): Record<string, FromField> {
  const options = { ...DEFAULTS };
  for (const [name, value] of Object.entries(given)) {
    const key = keyNamed(name, field);
    if (value === null) continue;
    const read = typeof value === "object" ? undefined : key.read(String(value).trim());
    if (!read) refuse(field, `needs ${quoted(name)} to be ${key.expects}`);
    if (isText || !key.forText) Object.assign(options, read);
  }
  if (options.angle === undefined) options.diagonal ??= "up";
  else if (options.diagonal !== undefined) refuse(field, "must not have both rotation and diagonal");
  // pdfcpu draws a border only around a background.
  if (options.background === undefined) options.border_width = undefined;
  if (options.letters !== undefined) options.outline_color ??= "gray";
  const sized = withSize(options, isText);
  requireAcceptable(sized, field);
  return Object.fromEntries(Object.entries(sized).map(([key, value]) => [key, from(field, value)]));
}

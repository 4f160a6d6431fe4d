import { option } from "./spec";

/** In CSS pixels, of which an inch has 96. */
export type PaperSize = { width: number; height: number };
export type Margins = { top: number; right: number; bottom: number; left: number };

export const PIXELS_PER_INCH = 96;

const PIXELS_PER_UNIT = { px: 1, pt: 96 / 72, pc: 16, in: PIXELS_PER_INCH, cm: 96 / 2.54, mm: 96 / 25.4 };

const NAMED_PAPERS = new Map([
  ["a3", "297x420mm"],
  ["a4", "210x297mm"],
  ["a5", "148x210mm"],
  ["letter", "8.5x11in"],
  ["legal", "8.5x14in"],
]);

const SHORTEST_SIDE = 10 * PIXELS_PER_UNIT.mm;
const LONGEST_SIDE = 200 * PIXELS_PER_INCH;
const MAX_TEMPLATE_LENGTH = 500_000;
const MAX_SELECTOR_LENGTH = 1000;

/** A length such as `12mm` or `0.5in`, in CSS pixels. Only 0 needs no unit. */
export function parseLength(text: string): number | undefined {
  if (text === "0") return 0;
  const [, amount, unit] = /^(\d{1,6}(?:\.\d*)?|\.\d+)(px|pt|pc|in|cm|mm)$/.exec(text) ?? [];
  return unit ? Number(amount) * PIXELS_PER_UNIT[unit as keyof typeof PIXELS_PER_UNIT] : undefined;
}

/** A paper's name, or its two sides as in `210x297mm` or `8.5in x 11in`. */
export function parsePaper(text: string): PaperSize | undefined {
  const word = text.toLowerCase().replaceAll(" ", "");
  const sides = /^([\d.]+)([a-z]{2})?[x×]([\d.]+)([a-z]{2})$/.exec(NAMED_PAPERS.get(word) ?? word);
  if (!sides) return undefined;
  const width = parseLength(`${sides[1]}${sides[2] ?? sides[4]}`) ?? 0;
  const height = parseLength(`${sides[3]}${sides[4]}`) ?? 0;
  return [width, height].every((side) => side >= SHORTEST_SIDE && side <= LONGEST_SIDE) ? { width, height } : undefined;
}

/** One to four lengths, in the order of CSS. */
export function parseMargins(text: string): Margins | undefined {
  const words = text.trim().toLowerCase();
  const lengths = words.split(/[\s,]+/).map(parseLength);
  const [top, right = top, bottom = top, left = right] = lengths;
  if (lengths.length > 4 || lengths.includes(undefined)) return undefined;
  return { top, right, bottom, left } as Margins;
}

export const PAPER = option({
  key: "paper",
  label: "Paper",
  group: "Page",
  help: "a4, letter, a3, a5, legal or a size such as 210x297mm. Default: the size in the page's @page rule, or a4.",
  type: "string",
  check: (value) =>
    parsePaper(value) ? undefined : "a4, letter, a3, a5, legal or a size such as 210x297mm, from 10mm to 200in a side",
});

export const LANDSCAPE = option({
  key: "landscape",
  label: "Landscape",
  group: "Page",
  help: "Turns the paper so that it is wider than high.",
  type: "boolean",
});

export const MARGIN = option({
  key: "margin",
  label: "Margin",
  group: "Page",
  help: "One to four lengths as in CSS, such as 20mm or 1in 0.5in. Default: those in the page's @page rule, or 10mm.",
  type: "string",
  check: (value) =>
    parseMargins(value) ? undefined : "one to four lengths in mm, cm, in, pt or px, such as 20mm 15mm",
});

export const SCALE = option({
  key: "scale",
  label: "Scale",
  group: "Page",
  help: "Enlarges or shrinks the content.",
  type: "number",
  min: 0.1,
  max: 2,
  step: 0.05,
  default: "1",
});

export const PRINT_BACKGROUND = option({
  key: "background",
  label: "Backgrounds",
  group: "Page",
  help: "Prints background colours and pictures.",
  type: "boolean",
  default: "true",
});

const TEMPLATE = {
  group: "Page",
  help: "HTML for every page. Elements of the classes pageNumber, totalPages, title and date are filled in.",
  type: "string",
  check: (value: string) =>
    value.length <= MAX_TEMPLATE_LENGTH ? undefined : `HTML of at most ${MAX_TEMPLATE_LENGTH} characters`,
} as const;

export const HEADER = option({ ...TEMPLATE, key: "header", label: "Header" });
export const FOOTER = option({ ...TEMPLATE, key: "footer", label: "Footer" });

export const SINGLE_PAGE = option({
  key: "single_page",
  label: "Single page",
  group: "Page",
  help: "Makes one page, as long as the content.",
  type: "boolean",
});

export const PRINT_MEDIA = option({
  key: "media",
  label: "Media",
  group: "Browser",
  help: "Which of the page's styles apply.",
  type: "enum",
  values: ["print", "screen"],
  default: "print",
});

export const SCREEN_MEDIA = option({ ...PRINT_MEDIA, default: "screen" });

export const JAVASCRIPT = option({
  key: "javascript",
  label: "JavaScript",
  group: "Browser",
  help: "Runs the page's scripts.",
  type: "boolean",
  default: "false",
});

export const WAIT_FOR = option({
  key: "wait_for",
  label: "Wait for",
  group: "Browser",
  help: "A CSS selector. The page is taken once an element matches it.",
  type: "string",
  check: (value) =>
    value.trim() && value.length <= MAX_SELECTOR_LENGTH ? undefined : "a CSS selector, such as #chart.ready",
});

const WINDOW_SIDE = { group: "Browser", type: "integer", min: 1, max: 16_000 } as const;

export const WINDOW_WIDTH = option({
  ...WINDOW_SIDE,
  key: "width",
  label: "Width",
  help: "Of the browser's window, in pixels.",
  default: "1280",
});

export const WINDOW_HEIGHT = option({
  ...WINDOW_SIDE,
  key: "height",
  label: "Height",
  help: "Of the browser's window, in pixels.",
  default: "720",
});

export const FULL_PAGE = option({
  key: "full_page",
  label: "Full page",
  group: "Browser",
  help: "Takes the page down to its end, and not only what the window shows.",
  type: "boolean",
});

/** Only a plan sets this. */
export const OFFLINE = option({
  key: "offline",
  label: "Offline",
  group: "Browser",
  help: "Fetches nothing, even from an allowed host.",
  type: "boolean",
});

/** Only a plan sets this. */
export const REPLACES_BROWSER = option({
  key: "replaces_browser",
  label: "In place of a browser",
  group: "Browser",
  help: "LibreOffice lays out a page that Chromium would print better, so the result carries a warning.",
  type: "boolean",
});

/** Only a plan sets this. */
export const FOR_BROWSER = option({
  key: "for_browser",
  label: "For a browser",
  group: "Browser",
  help: "Also keeps what only a browser can show, such as web fonts, backgrounds and frames.",
  type: "boolean",
});

/** How a page is put on paper. */
export const PAPER_OPTIONS = [
  PAPER,
  LANDSCAPE,
  MARGIN,
  SCALE,
  PRINT_BACKGROUND,
  HEADER,
  FOOTER,
  SINGLE_PAGE,
  PRINT_MEDIA,
] as const;

/** How a page is shown for a picture. */
export const WINDOW_OPTIONS = [WINDOW_WIDTH, WINDOW_HEIGHT, FULL_PAGE, SCREEN_MEDIA] as const;

export const SCRIPT_OPTIONS = [JAVASCRIPT, WAIT_FOR] as const;

import type { OptionValues } from "../../core/records";
import { parseMargins, parsePaper } from "./page-sizes";
import { PAGE_RANGE } from "./pages";
import { type OptionFault, option } from "./spec";

export const MAX_TEMPLATE_LENGTH = 500_000;
const MAX_SELECTOR_LENGTH = 1000;
const MAX_EXPRESSION_LENGTH = 10_000;
const MAX_FEATURES = 30;

/** Reads a list such as `prefers-color-scheme: dark, forced-colors: active`. */
export function parseMediaFeatures(text: string): { name: string; value: string }[] | undefined {
  const features = text.split(",", MAX_FEATURES + 1).map((part) => {
    const [, name = "", value = ""] = /^([a-z-]{1,60}) ?: ?([a-z\d-]{1,60})$/.exec(part.trim().toLowerCase()) ?? [];
    return { name, value };
  });
  return features.length <= MAX_FEATURES && features.every(({ name }) => name) ? features : undefined;
}

function checkSelector(value: string): string | undefined {
  return value.trim() && value.length <= MAX_SELECTOR_LENGTH ? undefined : "a CSS selector, such as #chart.ready";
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

export const PAGE_RULES = option({
  key: "page_rules",
  label: "The page's own rules",
  group: "Page",
  help: "override: paper and margin replace the page's @page rules. prefer: those rules win. fit: they win, and each page is then fitted on the paper.",
  type: "enum",
  values: ["override", "prefer", "fit"],
  default: "override",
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

const TEMPLATE_FILE = {
  group: "Page",
  help: "An asset that holds a whole HTML document for every page. It gets no font size or margin of ours.",
  type: "string",
  check: (value: string) => (value ? undefined : "the name of an asset"),
  assetNames: (value: string) => [value],
} as const;

export const HEADER_FILE = option({ ...TEMPLATE_FILE, key: "header_file", label: "Header file" });
export const FOOTER_FILE = option({ ...TEMPLATE_FILE, key: "footer_file", label: "Footer file" });

export const PRINT_RANGE = option({
  ...PAGE_RANGE,
  key: "print_range",
  label: "Pages to print",
  group: "Page",
  help: "As in a browser's print dialog: each page comes once and in order, and those past the end are passed over.",
});

export const PAGE_TAGS = option({
  key: "tagged",
  label: "Tags",
  group: "Page",
  help: "Marks headings, lists, tables and pictures for screen readers. Default: true.",
  type: "boolean",
});

export const OUTLINE = option({
  key: "outline",
  label: "Outline",
  group: "Page",
  help: "Makes bookmarks of the headings. It needs the tags. Default: as tagged.",
  type: "boolean",
});

export const TRANSPARENT = option({
  key: "transparent",
  label: "Transparent",
  group: "Browser",
  help: "Leaves out the white behind a page that has no background of its own. A jpg stays white.",
  type: "boolean",
});

export const ALLOW_BLANK = option({
  key: "allow_blank",
  label: "Allow a blank result",
  group: "Browser",
  help: "Gives a blank result for a page that shows nothing, instead of failing.",
  type: "boolean",
});

export const MEDIA_FEATURES = option({
  key: "media_features",
  label: "Media features",
  group: "Browser",
  help: "What the page's media queries see, such as prefers-color-scheme: dark, with commas between them.",
  type: "string",
  check: (value) => (parseMediaFeatures(value) ? undefined : "features such as prefers-color-scheme: dark"),
});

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
  check: checkSelector,
});

export const WAIT_UNTIL = option({
  key: "wait_until",
  label: "Wait until",
  group: "Browser",
  help: "A JavaScript expression. The page is taken once it is true.",
  type: "string",
  check: (value) =>
    value.trim() && value.length <= MAX_EXPRESSION_LENGTH
      ? undefined
      : `a JavaScript expression of at most ${MAX_EXPRESSION_LENGTH} characters`,
});

export const WAIT_SECONDS = option({
  key: "wait_seconds",
  label: "Wait",
  group: "Browser",
  help: "Seconds to wait after the page has loaded.",
  type: "number",
  min: 0,
  max: 120,
  step: 0.1,
});

export const WAIT_FOR_NETWORK = option({
  key: "wait_for_network",
  label: "Wait for the network",
  group: "Browser",
  help: "How long the page's requests must have rested. Default: quiet, if scripts run and nothing else is waited for.",
  type: "enum",
  values: ["brief", "quiet", "almost_idle", "idle"],
});

export const MARKDOWN_TEMPLATE = option({
  key: "markdown_template",
  label: "Markdown template",
  group: "Browser",
  help: 'Replaces each {{ toHTML "notes.md" }} in the page with that Markdown asset.',
  type: "boolean",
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

export const ELEMENT = option({
  key: "element",
  label: "Element",
  group: "Browser",
  help: "A CSS selector. The picture shows only the first element that matches.",
  type: "string",
  check: checkSelector,
});

export const PIXEL_RATIO = option({
  key: "pixel_ratio",
  label: "Pixel ratio",
  group: "Browser",
  help: "The picture's pixels for each of the window's. 2 suits a high-density screen.",
  type: "number",
  min: 0.1,
  max: 10,
  step: 0.1,
  default: "1",
});

export const FAST_ENCODING = option({
  key: "fast_encoding",
  label: "Fast encoding",
  group: "Browser",
  help: "Writes a png sooner, and larger.",
  type: "boolean",
});

/** Only a plan sets this. */
export const FROM_ADDRESS = option({
  key: "from_address",
  label: "From an address",
  group: "Browser",
  help: "The input is not the page, but a text file that holds its address.",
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

const LOOK_OPTIONS = [MEDIA_FEATURES, TRANSPARENT, ALLOW_BLANK] as const;

/** How a page is put on paper. */
export const PAPER_OPTIONS = [
  PAPER,
  LANDSCAPE,
  MARGIN,
  PAGE_RULES,
  SCALE,
  PRINT_BACKGROUND,
  HEADER,
  FOOTER,
  HEADER_FILE,
  FOOTER_FILE,
  SINGLE_PAGE,
  PRINT_RANGE,
  PAGE_TAGS,
  OUTLINE,
  PRINT_MEDIA,
  ...LOOK_OPTIONS,
] as const;

/** How a page is shown for a picture. */
export const WINDOW_OPTIONS = [
  WINDOW_WIDTH,
  WINDOW_HEIGHT,
  FULL_PAGE,
  ELEMENT,
  PIXEL_RATIO,
  FAST_ENCODING,
  SCREEN_MEDIA,
  ...LOOK_OPTIONS,
] as const;

export const WAITING_OPTIONS = [WAIT_FOR, WAIT_UNTIL, WAIT_SECONDS, WAIT_FOR_NETWORK] as const;

export const SCRIPT_OPTIONS = [JAVASCRIPT, ...WAITING_OPTIONS] as const;

export function checkPageOptions(values: OptionValues): OptionFault | undefined {
  const twice = ["header", "footer"].find((edge) => values[edge] && values[`${edge}_file`]);
  if (twice) return { key: twice, problem: `left out when ${twice}_file is given` };
  if (values.outline && values.tagged === false) {
    return { key: "outline", problem: "false when tagged is, because it is made from the tags" };
  }
  if (values.wait_until && values.javascript === false) {
    return { key: "wait_until", problem: "left out unless javascript is set" };
  }
  return undefined;
}

import { parsePageFilter } from "../page-filter";
import { parsePageRange, splitRanges } from "../page-range";
import { HEIGHT, WIDTH } from "./pictures";
import { option, type Preset } from "./spec";

export const PAGE_RANGE = option({
  key: "page_range",
  label: "Pages",
  group: "Pages",
  help: "Such as 1,3-5,7- (7 to the end). Default: all.",
  type: "string",
  check: (value) => (parsePageRange(value) ? undefined : "pages from 1 and rising spans, such as 1,3-5,7-"),
});

export const PAGE_FILTER = option({
  key: "page_filter",
  label: "Page filter",
  group: "Pages",
  help: "Only these pages, if the file has them: 2-5, odd, even, r1 (the last), or !3 (not 3), with commas between them.",
  type: "string",
  check: (value) => (parsePageFilter(value) ? undefined : "up to 500 pages from 1, rising spans, odd or even"),
});

export const ONE_PAGE = option({ ...PAGE_RANGE, label: "Page", help: "The page to render. Default: the first." });

export const LINEARIZE_PRESET: Preset = { id: "linearize", label: "Fast web view", params: { linearize: true } };
export const ARCHIVE_PRESET: Preset = { id: "archive", label: "PDF/A-2b", params: { pdfa: true } };

/** Only its preset sets it. */
export const LINEARIZE = option({
  key: "linearize",
  label: "Fast web view",
  group: "Output",
  help: "Lets a browser show the first page before the rest has arrived.",
  type: "boolean",
});

/** Only its preset sets it. */
export const PDFA = option({ key: "pdfa", label: "PDF/A", group: "Output", help: "Writes PDF/A-2b.", type: "boolean" });

export const PAGE_DPI = option({
  key: "dpi",
  label: "Resolution",
  group: "Image",
  help: "Pixels per inch.",
  type: "integer",
  min: 10,
  max: 1200,
  default: "150",
});

/** The formats that one page can become. */
export const PAGE_PICTURES = ["png", "jpg", "webp"] as const;

export const isPagePicture = (format: string): boolean => PAGE_PICTURES.some((picture) => picture === format);

const PAGE_SIDE_HELP = "In pixels, instead of dpi. Given alone, it keeps the aspect ratio.";

export const PAGE_WIDTH = option({ ...WIDTH, help: PAGE_SIDE_HELP });
export const PAGE_HEIGHT = option({ ...HEIGHT, help: PAGE_SIDE_HELP });

/** Only the console's thumbnails set it. */
export const LONGEST_SIDE = option({ ...WIDTH, key: "longest_side", label: "Longest side", help: PAGE_SIDE_HELP });

export const PAGE_GRAYSCALE = option({
  key: "grayscale",
  label: "Grayscale",
  group: "Color",
  help: "One channel in png and jpg.",
  type: "boolean",
});

const QUALITY = { label: "Quality", group: "Image", type: "integer", min: 1, max: 100 } as const;

export const PAGE_QUALITY = option({ ...QUALITY, key: "quality", help: "Overrides the preset's." });
export const JPEG_QUALITY = option({ ...QUALITY, key: "jpeg_quality", help: "For jpg and webp pages.", default: "82" });

export const IMAGE_FORMAT = option({
  key: "image_format",
  label: "Image format",
  group: "Image",
  help: "The format of each page.",
  type: "enum",
  values: ["png", "jpg", "webp"],
  default: "png",
});

export const ANGLE = option({
  key: "angle",
  label: "Angle",
  group: "Pages",
  help: "Degrees clockwise, added to the turn that a page has already.",
  type: "enum",
  values: ["90", "180", "270"],
  required: true,
});

export const BOOKMARKS = option({
  key: "bookmarks",
  label: "Bookmarks",
  group: "Output",
  help: "Adds a bookmark for each input, with that input's own beneath it. They are kept either way.",
  type: "boolean",
  default: "true",
});

export const EVERY = option({
  key: "every",
  label: "Pages in each part",
  group: "Pages",
  help: "Starts a new part after this many pages.",
  type: "integer",
  min: 1,
  max: 1_000_000,
  default: "1",
});

export const RANGES = option({
  key: "ranges",
  label: "Ranges",
  group: "Pages",
  help: "The pages of each part, with ; between parts, such as 1-2;3,5;7-.",
  type: "string",
  check: (value) => (splitRanges(value) ? undefined : "up to 1,000 page ranges with ; between them, such as 1-2;3-"),
});

export const AT_BOOKMARKS = option({
  key: "at_bookmarks",
  label: "At bookmarks",
  group: "Pages",
  help: "Starts a new part at each top-level bookmark.",
  type: "boolean",
});

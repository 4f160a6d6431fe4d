import type { OptionValues } from "../../core/records";
import { type FormatId, formatsOfKind } from "../formats";
import { PRINT_PAGE } from "../operations/chromium";
import { RECOGNISE_PDF_TEXT } from "../operations/pdf";
import { CONVERT_IMAGE, FRAME_DRAWING } from "../operations/sharp";
import { LANGUAGES } from "../options/ocr";
import { ARCHIVE_PRESET } from "../options/pages";
import * as picture from "../options/pictures";
import { type OptionFault, type OptionSpec, type Presets, STANDARD_PRESET } from "../options/spec";
import { type Plan, stage } from "../plan";
import { ARCHIVING } from "./document";
import { type Route, routesBetween } from "./route";

const PROGRESSIVE_TARGETS: readonly FormatId[] = ["jpg", "png", "gif", "jxl"];
/** Where a lower quality makes a smaller file. */
const SHRINKING_TARGETS: readonly FormatId[] = ["jpg", "png", "webp", "avif", "jxl", "pdf"];

function optionsFor(source: FormatId, target: picture.ImageTarget): OptionSpec[] {
  const sides = [picture.WIDTH, picture.HEIGHT].map((side) => ({
    ...side,
    max: Math.min(side.max, picture.largestSide(target)),
  }));
  return [
    ...(target === "ico" ? [picture.SIZES] : []),
    ...sides,
    picture.FIT,
    // A drawing has no pixels to count, and an icon must have exactly its size.
    ...(source === "svg" || target === "ico" ? [] : [picture.ENLARGE]),
    ...(source === "svg" ? [] : [picture.CROP]),
    picture.ROTATE,
    picture.FLIP,
    picture.FLOP,
    picture.GRAYSCALE,
    picture.BACKGROUND,
    picture.QUALITY,
    ...(target === "gif" || target === "ico" || target === "jxl" ? [] : [picture.DPI]),
    ...(PROGRESSIVE_TARGETS.includes(target) ? [picture.PROGRESSIVE] : []),
    ...(target === "png" ? [picture.PALETTE] : []),
    ...(SHRINKING_TARGETS.includes(target) ? [picture.MAX_KB] : []),
  ];
}

function checkSizes({ sizes, width, height }: OptionValues): OptionFault | undefined {
  if (sizes === undefined || (width ?? height) === undefined) return undefined;
  return { key: "sizes", problem: "left out when width or height is given" };
}

/** The browser prints a drawing in the image family's queue and time, like any other picture. */
const PRINT_DRAWING: Plan = [
  stage(FRAME_DRAWING),
  stage({ ...PRINT_PAGE, family: "image" }, { background: true, encoding: "utf-8", offline: true }),
];

function plansFor(source: FormatId, to: picture.ImageTarget): Pick<Route, "plan" | "fallback"> {
  const asPixels = [stage(CONVERT_IMAGE, { to })];
  if (to !== "pdf") return { plan: asPixels };
  const archiving = { ...ARCHIVING, operation: { ...ARCHIVING.operation, family: "image" as const } };
  const plan = [...asPixels, archiving];
  return source === "svg" ? { plan: [...PRINT_DRAWING, archiving], fallback: plan } : { plan };
}

const PDF_PRESETS: Presets = [
  ...picture.IMAGE_PRESETS,
  { ...ARCHIVE_PRESET, params: { ...ARCHIVE_PRESET.params, quality: picture.HIGH_QUALITY } },
];

const PICTURE_ROUTES = routesBetween(formatsOfKind("image"), picture.IMAGE_TARGETS, (source, to) => ({
  family: "image",
  ...plansFor(source, to),
  presets: to === "pdf" ? PDF_PRESETS : picture.IMAGE_PRESETS,
  options: optionsFor(source, to),
  freeAllowed: to !== "avif",
  check: checkSizes,
}));

/** The best quality keeps every pixel, so that nothing blurs the letters on their way to OCR. */
const TEXT_ROUTES = routesBetween(formatsOfKind("image"), ["txt"], () => ({
  family: "document",
  plan: [stage(CONVERT_IMAGE, { to: "pdf", quality: picture.QUALITY.max }), stage(RECOGNISE_PDF_TEXT)],
  presets: [STANDARD_PRESET],
  options: [LANGUAGES],
  freeAllowed: true,
}));

export const IMAGE_ROUTES: readonly Route[] = [...PICTURE_ROUTES, ...TEXT_ROUTES];

import { EXPORT_ONE_PAGE } from "../operations/libreoffice";
import { RENDER_PAGE } from "../operations/pdf";
import * as pages from "../options/pages";
import { FIT, IMAGE_PRESETS, largestSide } from "../options/pictures";
import type { OptionSpec, Presets } from "../options/spec";
import { type Plan, stage } from "../plan";

type Target = (typeof pages.PAGE_PICTURES)[number];
type Way = { plan: Plan; options: OptionSpec[]; presets: Presets };

function optionsFor(to: Target): OptionSpec[] {
  const sides = [pages.PAGE_WIDTH, pages.PAGE_HEIGHT].map((side) => ({
    ...side,
    max: Math.min(side.max, largestSide(to)),
  }));
  const quality = to === "png" ? [] : [pages.PAGE_QUALITY];
  return [pages.ONE_PAGE, pages.PAGE_DPI, pages.PAGE_GRAYSCALE, ...quality, ...sides, FIT];
}

function ways(planFor: (to: Target) => Plan): Record<Target, Way> {
  const way = (to: Target): Way => ({ plan: planFor(to), options: optionsFor(to), presets: IMAGE_PRESETS });
  return { png: way("png"), jpg: way("jpg"), webp: way("webp") };
}

/** One page of a PDF as a picture. */
export const PDF_PAGE_PICTURES = ways((to) => [stage(RENDER_PAGE, { to })]);

/** One page of a document as a picture. LibreOffice chooses the page, so the PDF has no other. */
export const PRINTED_PAGE_PICTURES = ways((to) => [
  stage(EXPORT_ONE_PAGE),
  stage(RENDER_PAGE, { to, page_range: undefined }),
]);

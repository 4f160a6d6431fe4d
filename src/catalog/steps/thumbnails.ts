import type { OptionValues } from "../../core/records";
import type { Availability } from "../availability";
import { type FormatId, isOfKind } from "../formats";
import { SCREENSHOT_PAGE } from "../operations/chromium";
import { PREVIEW_AUDIO, PREVIEW_VIDEO } from "../operations/ffmpeg";
import { RENDER_PAGE } from "../operations/pdf";
import { MAKE_IMAGE_SET, MAKE_THUMBNAIL } from "../operations/sharp";
import { withDefaults } from "../options/accept";
import { INPUT_PASSWORD } from "../options/passwords";
import { parseSetFormats } from "../options/thumbnails";
import { type Plan, stage, withOptions } from "../plan";
import { findRoute } from "../routes";
import { installedPlan } from "../routes/choose-plan";
import { type StepKind, stepOf } from "./step";

/** The narrowest window in which most sites show their desktop layout. */
const WINDOW_WIDTH = 1024;
const TALLEST_WINDOW = 4096;

/** A window of the thumbnail's own shape, so that the page fills it. */
function windowFor(box: OptionValues): OptionValues {
  const width = Math.max(WINDOW_WIDTH, Number(box.width));
  const height = Math.ceil((width * Number(box.height)) / Number(box.width));
  return { width, height: Math.min(height, TALLEST_WINDOW) };
}

/** The stages that make a picture of a document or a page are those of its conversion, so a new format needs none. */
function thumbnailPlan(input: FormatId, values: OptionValues, available?: Availability): Plan | undefined {
  const shrink = withOptions([stage(MAKE_THUMBNAIL)], values);
  if (isOfKind(input, "image")) return shrink;
  if (isOfKind(input, "video")) return [...withOptions([stage(PREVIEW_VIDEO)], values), ...shrink];
  if (isOfKind(input, "audio")) return [...withOptions([stage(PREVIEW_AUDIO)], values), ...shrink];

  const route = findRoute(input, "png");
  if (!route) return undefined;
  const plan = (available && installedPlan(available, route)) ?? route.plan;
  if (plan.at(-1)?.operation.id === SCREENSHOT_PAGE.id) return [...withOptions(plan, windowFor(values)), ...shrink];
  // Anything else ends by drawing a PDF's page, which can be drawn as the thumbnail itself.
  return withOptions([...plan.slice(0, -1), stage(RENDER_PAGE)], values);
}

const THUMBNAIL: StepKind = {
  op: "thumbnail",
  summary: "Makes a small picture of any picture, document, web page, mail, video or audio file.",
  options: [...MAKE_THUMBNAIL.options, INPUT_PASSWORD],
  gathers: false,
  plan(input, options, available) {
    const plan = input && thumbnailPlan(input, withDefaults(MAKE_THUMBNAIL.options, options), available);
    return plan?.map((planned) => ({ ...planned, isPreview: true }));
  },
};

const IMAGE_SET: StepKind = {
  ...stepOf(
    {
      op: "image_set",
      summary: "Writes a picture in several widths and formats, for a web page's srcset.",
      operation: MAKE_IMAGE_SET,
    },
    (input) => (input && isOfKind(input, "image") ? [] : undefined),
  ),
  paidValue({ formats = "" }) {
    const value = parseSetFormats(String(formats))?.find((format) => !findRoute("png", format)?.freeAllowed);
    return value && { key: "formats", value };
  },
};

export const THUMBNAIL_STEPS: readonly StepKind[] = [THUMBNAIL, IMAGE_SET];

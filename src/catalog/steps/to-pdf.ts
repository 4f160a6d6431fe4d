import type { OptionValues } from "../../core/records";
import { type FormatId, isOfKind } from "../formats";
import { EXPORT_DOCUMENT } from "../operations/libreoffice";
import { ATTACH_SOURCE, COMPRESS_PDF, REWRITE_PDF } from "../operations/pdf";
import { FLATTEN_PDF } from "../operations/pdf-edits";
import { withDefaults } from "../options/accept";
import { EMBED_SOURCE, PRINTING_OPTIONS, USUAL_IMAGE_QUALITY } from "../options/office";
import { PAGE_RANGE } from "../options/pages";
import { INPUT_PASSWORD } from "../options/passwords";
import { QUALITY } from "../options/pictures";
import { FIT_WIDTH } from "../options/sheets";
import { PAGE_RULES } from "../options/web";
import { type Plan, stage, withOptions } from "../plan";
import { findRoute } from "../routes";
import { installedPlan } from "../routes/choose-plan";
import type { Route } from "../routes/route";
import type { StepKind } from "./step";

/** The route of a picture has its own name for the quality, and keeps every pixel at the highest. */
function pictureOptions({ image_quality, lossless_images }: OptionValues): OptionValues {
  const quality = lossless_images ? QUALITY.max : image_quality;
  return quality === undefined ? {} : { quality };
}

/** A web page's own paper wins over `paper`, unless it is to be turned. */
function pageOptions(options: OptionValues): OptionValues {
  const { bookmarks, landscape } = options;
  // A page's bookmarks are made from its tags.
  const tagged = options.pdfua || bookmarks || options.tagged;
  return { ...options, tagged, outline: bookmarks, page_rules: landscape ? "override" : "prefer" };
}

function inTermsOf({ source, options: specs }: Route, options: OptionValues): OptionValues {
  if (isOfKind(source, "image")) return pictureOptions(options);
  return specs.includes(PAGE_RULES) ? pageOptions(options) : options;
}

/** Does for the pictures of any PDF what LibreOffice does for those of a document. */
function pictureStages(input: FormatId, { max_image_dpi: dpi, image_quality, lossless_images }: OptionValues): Plan {
  const jpeg_quality = Number(lossless_images ? QUALITY.max : (image_quality ?? USUAL_IMAGE_QUALITY));
  if (dpi !== undefined) return [stage(COMPRESS_PDF, { level: "print", dpi: Number(dpi), jpeg_quality })];
  const hasItsQuality = image_quality === undefined || lossless_images || isOfKind(input, "image");
  return hasItsQuality ? [] : [stage(COMPRESS_PDF, { level: "full", jpeg_quality })];
}

/** The stages for what is asked, where LibreOffice does not print the file. */
function furtherStages(input: FormatId, options: OptionValues): Plan {
  const stages = [...pictureStages(input, options)];
  if (isOfKind(input, "image") && options.page_range !== undefined) stages.push(stage(REWRITE_PDF));
  if (input === "pdf" && options.form_fields === false) stages.push(stage(FLATTEN_PDF));
  return stages;
}

/** `convert` refuses an option that one of the files does not have, so it cannot set up a mixed batch. */
export const TO_PDF_STEP: StepKind = {
  op: "to_pdf",
  summary: "Converts files of mixed types to PDF. Each takes those of the options that apply to it.",
  options: [PAGE_RANGE, ...PRINTING_OPTIONS, FIT_WIDTH, EMBED_SOURCE, INPUT_PASSWORD],
  gathers: false,
  plan(input, options, available) {
    const route = findRoute(input, "pdf");
    if (!route) return undefined;
    const [preset] = route.presets;
    const values = withDefaults(route.options, { ...preset.params, ...inTermsOf(route, options) });
    const plan = (available && installedPlan(available, route)) ?? route.plan;
    const isPrintedByOffice = plan.some(({ operation }) => operation.id === EXPORT_DOCUMENT.id);
    return [
      ...withOptions(plan, { ...preset.params, ...values, preset: preset.id }),
      ...withOptions(isPrintedByOffice ? [] : furtherStages(route.source, options), options),
      ...(options.embed_source ? [stage(ATTACH_SOURCE)] : []),
    ];
  },
};

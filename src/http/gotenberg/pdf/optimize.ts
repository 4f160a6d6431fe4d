import { readBoolean, readInteger } from "../fields";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";

const USUAL_QUALITY = 80;

function optimizeStep(form: Form, field?: string): OrderStep {
  const quality = readInteger(form, "imageQuality", { min: 1, max: 100 }) ?? USUAL_QUALITY;
  return step("compress", { level: "full", jpeg_quality: from("imageQuality", quality) }, field);
}

export function optimizeSteps(form: Form): OrderStep[] {
  return readBoolean(form, "optimizeImages") ? [optimizeStep(form, "optimizeImages")] : [];
}

export const OPTIMIZE_ROUTE: Route = {
  path: "/forms/pdfengines/optimize",
  order: (form) => onEachPdf(form, [optimizeStep(form)]),
};

import { readChoice, readText, required } from "../fields";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";
import { readPageFilter } from "./page-selection";

const ANGLES = ["90", "180", "270"] as const;

function rotateStep(form: Form): OrderStep {
  const angle = required("rotateAngle", readChoice(form, "rotateAngle", ANGLES));
  const options = { angle: from("rotateAngle", angle), page_filter: readPageFilter(form, "rotatePages") };
  return step("rotate", options, "rotateAngle");
}

/** Where rotating is optional, an angle of 0 is none. */
export function rotateSteps(form: Form): OrderStep[] {
  return (readText(form, "rotateAngle") ?? "0") === "0" ? [] : [rotateStep(form)];
}

export const ROTATE_ROUTE: Route = {
  path: "/forms/pdfengines/rotate",
  order: (form) => onEachPdf(form, [rotateStep(form)]),
};

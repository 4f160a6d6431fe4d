import { type Route, step } from "../route";
import { onEachPdf } from "./each-pdf";

export const FLATTEN_ROUTE: Route = {
  path: "/forms/pdfengines/flatten",
  order: (form) => onEachPdf(form, [step("flatten")]),
};

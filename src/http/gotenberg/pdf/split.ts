import { EVERY } from "../../../catalog/options/pages";
import { readBoolean, readChoice, readInteger, readText, refuse, required } from "../fields";
import { stemOf } from "../files";
import { type Form, from, type OrderStep, type Output, type Route, step } from "../route";
import { pdfInputs } from "./each-pdf";
import { finishing } from "./finishing";
import { readPageFilter } from "./page-selection";

export type Splitting = {
  /** None if the form does not ask for a split. */
  steps: OrderStep[];
  /** What an output's name gains before ".pdf": "_0", "_1" and so on for parts, and otherwise nothing. */
  suffixOf(output: Output): string;
};

const numbered = ({ index }: Output): string => `_${index}`;
const unnumbered = (): string => "";

/** Reads `splitMode`, `splitSpan` and `splitUnify`. The steps go before those of `finishing`. */
export function splitting(form: Form): Splitting {
  const mode = readChoice(form, "splitMode", ["intervals", "pages"]);
  const unifies = readBoolean(form, "splitUnify") ?? false;
  if (unifies && mode !== "pages") refuse("splitUnify", "needs splitMode to be pages");
  if (mode === undefined) return { steps: [], suffixOf: unnumbered };

  required("splitSpan", readText(form, "splitSpan"));
  if (mode === "intervals") {
    const every = Math.min(readInteger(form, "splitSpan", { min: 1 }) ?? 1, EVERY.max);
    return { steps: [step("split", { every: from("splitSpan", every) }, "splitSpan")], suffixOf: numbered };
  }
  // Gotenberg's docs speak of a file for each range. But it hands the span to pdfcpu, which writes a file for each page.
  const options = { page_filter: readPageFilter(form, "splitSpan"), every: unifies ? EVERY.max : 1 };
  return { steps: [step("split", options, "splitSpan")], suffixOf: unifies ? unnumbered : numbered };
}

export const SPLIT_ROUTE: Route = {
  path: "/forms/pdfengines/split",
  order(form) {
    required("splitMode", readText(form, "splitMode"));
    const split = splitting(form);
    const { steps, assets } = finishing(form);
    const name = (output: Output): string => `${stemOf(output.inputName)}${split.suffixOf(output)}.pdf`;
    return { inputs: pdfInputs(form), assets, steps: [...split.steps, ...steps], answer: { as: "files", name } };
  },
};

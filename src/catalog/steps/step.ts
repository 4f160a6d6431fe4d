import type { OptionValues } from "../../core/records";
import type { Availability } from "../availability";
import type { FormatId } from "../formats";
import type { AnyOperation } from "../operations/operation";
import type { OptionFault, OptionSpec } from "../options/spec";
import { type Plan, withOptions } from "../plan";
import { findRoute } from "../routes";
import { installedPlan } from "../routes/choose-plan";

/**
 * What a job's step may ask for, as in `{"op": "merge"}`.
 * One declaration gives its validation, its entry in /v2/operations and OpenAPI, its command and its docs.
 */
export type StepKind = {
  op: string;
  summary: string;
  options: readonly OptionSpec[];
  /** Whether it makes its result of all the files together. Its plans then end in an operation that gathers. */
  gathers: boolean;
  /** What it does with a file of this format, or undefined if it takes no such file. Without `available`, every engine counts as installed. */
  plan(input: FormatId | undefined, options: OptionValues, available?: Availability): Plan | undefined;
  /** Sees only the options that the request gave. */
  check?(options: OptionValues): OptionFault | undefined;
  /** A value among the given options that the free tier may not use, if there is one. */
  paidValue?(options: OptionValues): { key: string; value: string } | undefined;
};

type Described = Pick<StepKind, "op" | "summary" | "check"> & {
  operation: AnyOperation;
  /** Default: those of the operation. */
  options?: readonly OptionSpec[];
};

/** A step that is one operation. `prepare` gives the plan that makes a file fit for it, if there is one. */
export function stepOf(
  described: Described,
  prepare: (input: FormatId | undefined, available?: Availability) => Plan | undefined,
): StepKind {
  const { operation, ...rest } = described;
  return {
    options: operation.options,
    ...rest,
    gathers: operation.gathers ?? false,
    plan(input, options, available) {
      const preparation = prepare(input, available);
      return preparation && [...preparation, ...withOptions([{ operation, options: {} }], options)];
    },
  };
}

/** Converts a file to PDF as a conversion with no options would. */
export function planToPdf(input: FormatId | undefined, available?: Availability): Plan | undefined {
  if (input === "pdf") return [];
  const route = findRoute(input, "pdf");
  if (!route) return undefined;
  return withOptions((available && installedPlan(available, route)) ?? route.plan, route.presets[0].params);
}

/** A step for PDFs, which first converts any other input to PDF. */
export function pdfStep(described: Described): StepKind {
  return stepOf(described, planToPdf);
}

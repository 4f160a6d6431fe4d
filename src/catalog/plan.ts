import type { OptionValues } from "../core/records";
import type { FormatId } from "./formats";
import type { AnyOperation, Operation, Requirement } from "./operations/operation";
import { withDefaults } from "./options/accept";
import type { OptionSpec, OptionsOf } from "./options/spec";

/** One operation of a plan, with the values of its options. */
export type Stage = {
  operation: AnyOperation;
  options: OptionValues;
  /** The stage is left out of the plan unless the request has these values. */
  onlyWith?: OptionValues;
  /** It works towards a thumbnail, which has no metadata and is not warned of what it leaves out. */
  isPreview?: true;
  /** The stages of the next steps, which run in the same pass over the file. */
  joined?: readonly Stage[];
};

/** Operations that run in order, each on the files that the one before it left. */
export type Plan = readonly Stage[];

/** For a table of plans. `fixed` holds the options that a request cannot change. */
export function stage<Specs extends readonly OptionSpec[]>(
  operation: Operation<string, Specs>,
  fixed: Partial<OptionsOf<Specs>> = {},
): Stage {
  return { operation: operation as AnyOperation, options: fixed as OptionValues };
}

/** For a table of plans: a stage that runs only when the request has these values. */
export function onlyWith(values: OptionValues, optional: Stage): Stage {
  return { ...optional, onlyWith: values };
}

function isWanted(planned: Stage, values: OptionValues): boolean {
  return Object.entries(planned.onlyWith ?? {}).every(([key, value]) => values[key] === value);
}

/** Hands each stage the request's values for the options that it declares. */
export function withOptions(plan: Plan, values: OptionValues): Plan {
  const wanted = plan.filter((planned) => isWanted(planned, values));
  return wanted.map(({ operation, options }) => ({
    operation,
    options: withDefaults(operation.options, { ...values, ...options }),
  }));
}

/** Overrules the values that `withOptions` gave, in each stage that declares the option. */
export function withFixedOptions(plan: Plan, fixed: OptionValues): Plan {
  return plan.map(({ operation, options }) => ({
    operation,
    options: withDefaults(operation.options, { ...options, ...fixed }),
  }));
}

/** Follows a file of one format through a plan, to find what comes out and what must be installed for it. */
export function trace(plan: Plan, input: FormatId | undefined): { output: FormatId | undefined; needs: Requirement[] } {
  const needs: Requirement[] = [];
  let format = input;
  for (const { operation, options } of plan) {
    needs.push(...operation.needs(format, options));
    format = operation.produces(format, options);
  }
  return { output: format, needs };
}

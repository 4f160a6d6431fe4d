import type { Family } from "../../core/families";
import type { OptionValues } from "../../core/records";
import type { FormatId } from "../formats";
import type { OptionFault, OptionSpec, Presets } from "../options/spec";
import type { Plan } from "../plan";

/** How one format becomes another. It drives validation, the matrix, OpenAPI, the command's help and the docs. */
export type Route = {
  source: FormatId;
  target: FormatId;
  /** The queue that it waits in. */
  family: Family;
  plan: Plan;
  /** Runs when an engine of `plan` is missing, or when only this one has an option that is asked for. */
  fallback?: Plan;
  presets: Presets;
  /** What a request may set. Each stage of the plan gets those that its operation declares. */
  options: readonly OptionSpec[];
  freeAllowed: boolean;
  check?(options: OptionValues): OptionFault | undefined;
};

/** One route for each pair of a source and a target. */
export function routesBetween<Source extends FormatId, Target extends FormatId>(
  sources: readonly Source[],
  targets: readonly Target[],
  describe: (source: Source, target: Target) => Omit<Route, "source" | "target">,
): Route[] {
  return sources.flatMap((source) => targets.map((target) => ({ source, target, ...describe(source, target) })));
}

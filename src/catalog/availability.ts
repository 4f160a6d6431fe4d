import type { Family } from "../core/families";
import type { FormatId } from "./formats";
import { type Plan, trace } from "./plan";

/** What this installation can run. */
export type Availability = {
  /** The ids of the requirements that are installed. */
  installed: ReadonlySet<string>;
  /** The families whose queues have a worker. */
  served: readonly Family[];
};

export function missingPackages({ installed }: Availability, plan: Plan, input: FormatId | undefined): string[] {
  const missing = trace(plan, input).needs.filter(({ id }) => !installed.has(id));
  return [...new Set(missing.map((requirement) => requirement.package))];
}

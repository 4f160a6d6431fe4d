import type { Family } from "../core/families";
import type { FormatId } from "./formats";
import { type Plan, trace } from "./plan";

/** What one machine can run. */
export type Availability = {
  /** The ids of the requirements that are installed. */
  installed: ReadonlySet<string>;
  /** The families whose queues it works on. */
  served: readonly Family[];
};

/** What one machine would have with the engines and families of all these. */
export function pooled(workers: readonly Availability[]): Availability {
  if (workers.length === 1 && workers[0]) return workers[0];
  return {
    installed: new Set(workers.flatMap(({ installed }) => [...installed])),
    served: [...new Set(workers.flatMap(({ served }) => served))],
  };
}

/** The ids of all that a plan uses of what is available: programs, and the likes of OCR languages. Sorted. */
export function needsOf({ installed }: Availability, plan: Plan, input: FormatId | undefined): string[] {
  const named = plan.flatMap(({ operation, options }) =>
    operation.options.flatMap((spec) => {
      const value = options[spec.key];
      if (spec.type !== "string" || !spec.installable || typeof value !== "string") return [];
      const { prefix, namesIn } = spec.installable;
      return namesIn(value).map((name) => prefix + name);
    }),
  );
  const ids = [...trace(plan, input).needs.map(({ id }) => id), ...named];
  return [...new Set(ids)].filter((id) => installed.has(id)).sort();
}

export function missingPackages({ installed }: Availability, plan: Plan, input: FormatId | undefined): string[] {
  const missing = trace(plan, input).needs.filter(({ id }) => !installed.has(id));
  return [...new Set(missing.map((requirement) => requirement.package))];
}

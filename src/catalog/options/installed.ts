import { ConvertdError } from "../../core/errors";
import type { OptionValues } from "../../core/records";
import type { Availability } from "../availability";
import type { OptionSpec } from "./spec";

// Some options name things that must be installed on the server, such as the languages of OCR.

function installedNames({ installed }: Availability, prefix: string): string[] {
  return [...installed].flatMap((id) => (id.startsWith(prefix) ? [id.slice(prefix.length)] : [])).sort();
}

/** Lists what is installed as the values of each such option. */
export function withInstalledValues(available: Availability, specs: readonly OptionSpec[]): OptionSpec[] {
  return specs.map((spec) => {
    const values = spec.type === "string" && spec.installable ? installedNames(available, spec.installable.prefix) : [];
    return values.length > 0 ? { ...spec, values } : spec;
  });
}

/** The error's field is the bare key. */
export function requireInstalledValues(
  available: Availability,
  specs: readonly OptionSpec[],
  given: OptionValues,
): void {
  for (const spec of specs) {
    const value = given[spec.key];
    if (spec.type !== "string" || !spec.installable || typeof value !== "string") continue;
    const { prefix, namesIn, packageOf } = spec.installable;
    const installed = installedNames(available, prefix);
    const missing = namesIn(value).filter((name) => !installed.includes(name));
    // A catalog that lists none checks a request away from the server, and cannot know.
    if (installed.length === 0 || missing.length === 0) continue;
    const packages = [...new Set(missing.map(packageOf))].join(", ");
    const message = `${spec.key} ${value} needs the server to install: ${packages}. It has ${installed.join(", ")}.`;
    throw new ConvertdError("invalid_value", message, { field: spec.key });
  }
}

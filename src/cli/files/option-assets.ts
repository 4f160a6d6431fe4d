import { statSync } from "node:fs";
import { assetsNamed } from "../../catalog/options/spec";
import { CONVERT_STEP, ROUTE_OPTIONS, STEP_KINDS } from "../../catalog/steps";
import type { Step } from "../../core/records";

// In `--set image=logo.png`, the user means the file logo.png, and should not have to name it again with --asset.

function namedBy(step: Step): { key: string; name: string }[] {
  if (step.op === CONVERT_STEP.op) return assetsNamed(ROUTE_OPTIONS, step);
  return assetsNamed(STEP_KINDS.find(({ op }) => op === step.op)?.options ?? [], step);
}

/** The files that options name, where no asset has that name already. */
export function pathsInOptions(steps: readonly Step[], assetNames: readonly string[]): string[] {
  const names = new Set(steps.flatMap(namedBy).map(({ name }) => name));
  return [...names].filter((name) => !assetNames.includes(name) && statSync(name, { throwIfNoEntry: false })?.isFile());
}

/** An asset's name is not always its path, so the options must be told. */
export function withAssetNames(steps: readonly Step[], nameOfPath: ReadonlyMap<string, string>): Step[] {
  return steps.map((step) => {
    const renamed = { ...step };
    for (const { key, name: path } of namedBy(step)) {
      renamed[key] = String(renamed[key]).replace(path, () => nameOfPath.get(path) ?? path);
    }
    return renamed;
  });
}

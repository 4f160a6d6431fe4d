import { isAbsolute, relative as relativePath, resolve } from "node:path";
import type { TaskFile } from "../../app/runner";
import { ConvertdError } from "../../core/errors";
import type { Step } from "../../core/records";
import { quoted } from "../../core/spelling";
import { printable } from "../output";
import { wrongUsage } from "../usage";
import { listInputs, type Screening, screenInputs, type TypedInput, withoutRepeats } from "./inputs";
import { pathsInOptions, withAssetNames } from "./option-assets";
import { note } from "./report";

/** An asset from a folder is named by its path inside that folder. One that is named keeps its folders below this one. */
function assetName({ path, relative, folder }: TypedInput): string {
  if (folder !== undefined) return relative;
  const fromHere = relativePath(".", path);
  return isAbsolute(path) || fromHere.startsWith("../") ? relative : fromHere;
}

async function readAssets(paths: string[], output: string | undefined, screening: Screening): Promise<TaskFile[]> {
  const { taken, refused } = await screenInputs(withoutRepeats(listInputs(paths, { output })), screening);
  for (const { inputs, status, error } of refused) {
    const message = `The asset ${inputs[0]} cannot be used: ${error?.message}`;
    if (status === "failed") throw new ConvertdError("invalid_request", printable(message));
    note(message);
  }
  const assets = taken.map((asset) => ({ path: asset.path, name: assetName(asset), mime: asset.mime }));
  for (const [name, same] of Map.groupBy(assets, (asset) => asset.name)) {
    if (same.length > 1) wrongUsage(screening.command, `Two assets have the name ${quoted(name)}.`);
  }
  return assets;
}

export type StepsAndAssets = { steps: Step[]; assets: TaskFile[] };

/** Reads the assets at `paths`, and the files that the steps' options name. */
export async function withAssets(
  steps: Step[],
  paths: string[],
  output: string | undefined,
  screening: Screening,
): Promise<StepsAndAssets> {
  const given = await readAssets(paths, output, screening);
  const named = pathsInOptions(
    steps,
    given.map(({ name }) => name),
  );
  if (named.length === 0) return { steps, assets: given };
  const assets = await readAssets([...paths, ...named], output, screening);
  const nameOf = (path: string): string => assets.find((asset) => resolve(asset.path) === resolve(path))?.name ?? path;
  return { steps: withAssetNames(steps, new Map(named.map((path) => [path, nameOf(path)]))), assets };
}

import type { Command } from "commander";
import type { Catalog } from "../../catalog/catalog";
import { INPUT_PASSWORD } from "../../catalog/options/passwords";
import type { GivenStep } from "../../catalog/steps/accept";
import { messageOf } from "../../core/errors";
import { withAssets } from "../files/assets";
import { readTarget } from "../files/convert";
import { checkedPassword, readOptions, readSteps } from "../files/request";
import { checkSteps, withOptions } from "../files/step-list";
import { wrongUsage } from "../usage";
import type { Recipe } from "./context";
import type { WatchFlags } from "./flags";

async function givenSteps(command: Command, { steps, to, preset }: WatchFlags): Promise<GivenStep[]> {
  if (steps !== undefined) return readSteps(command, steps);
  if (to === undefined) wrongUsage(command, "Give --to or --steps.");
  return [{ op: "convert", to: readTarget(command, to), ...(preset !== undefined && { preset }) }];
}

/** A mistake in the flags must stop the start, or it would send every file to failed/. */
export async function readRecipe(
  command: Command,
  flags: WatchFlags,
  catalog: Catalog,
  signal: AbortSignal,
): Promise<Recipe> {
  const { [INPUT_PASSWORD.key]: password, ...options } = await readOptions(command, flags);
  const checked = checkSteps(command, catalog, withOptions(command, await givenSteps(command, flags), options));
  const screening = { command, flags, signal, mayBeEmpty: true };
  const { steps, assets } = await withAssets(checked, flags.asset ?? [], flags.out, screening);
  try {
    const assetNames = assets.map(({ name }) => name);
    catalog.acceptSteps(steps, [{ name: "The result", mime: undefined }], true, assetNames);
  } catch (error) {
    wrongUsage(command, messageOf(error));
  }
  return {
    steps,
    assets,
    preserveMetadata: flags.preserveMetadata ?? false,
    password: password === undefined ? undefined : checkedPassword(command, password),
  };
}

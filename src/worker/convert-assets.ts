import { aboutAsset } from "../catalog/engine";
import { assetsNamed } from "../catalog/options/spec";
import type { Plan } from "../catalog/plan";
import { ConvertdError } from "../core/errors";
import type { OptionValues, Step } from "../core/records";
import { runPlan } from "./run-plan";
import type { PassingFile, StepRun } from "./step-run";

function planFor(run: StepRun, step: Step, { mime }: PassingFile): Plan {
  try {
    return run.runner.engines.catalog.plan(step, mime);
  } catch (error) {
    throw error instanceof ConvertdError ? new ConvertdError("unsupported_input", error.message) : error;
  }
}

/** `stage` counts the steps that share a pass, so that an error names the right one. */
async function convertAsset(
  run: StepRun,
  asset: PassingFile,
  options: OptionValues,
  stage: number,
): Promise<PassingFile | undefined> {
  const step = { op: "convert", ...options };
  try {
    const [converted] = await runPlan({ ...run, step }, planFor(run, step, asset), asset, () => {});
    return converted;
  } catch (error) {
    run.work.signal.throwIfAborted();
    throw aboutAsset(asset.name, error, stage);
  }
}

/** The job's assets, with the conversions of them that these plans ask for. Each is made once for the whole step. */
export async function convertAssets(run: StepRun, plans: readonly Plan[]): Promise<StepRun["assets"]> {
  const assets = run.assets.map((asset) => ({ ...asset, conversions: { ...asset.conversions } }));
  const stages = plans.flat().flatMap((stage) => [...[stage, ...(stage.joined ?? [])].entries()]);
  for (const [position, { operation, options }] of stages) {
    for (const { name } of assetsNamed(operation.options, options)) {
      const asset = assets.find((each) => each.name === name);
      const wanted = asset && operation.assetConversion?.(asset.format);
      if (!asset || !wanted || asset.conversions[operation.id]) continue;
      const file = { ...asset, suffix: "", origin: 0, isMixed: true };
      asset.conversions[operation.id] = await convertAsset(run, file, wanted, position);
    }
  }
  return assets;
}

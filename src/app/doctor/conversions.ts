import { writeFileSync } from "node:fs";
import { missingPackages } from "../../catalog/availability";
import { FORMATS } from "../../catalog/formats";
import { findRoute } from "../../catalog/routes";
import { ConvertdError, messageOf } from "../../core/errors";
import { FAMILIES, type Family } from "../../core/families";
import { fileSource } from "../../core/file-source";
import type { StepRunner } from "../../worker/context";
import { localPath, runSteps } from "../../worker/run-steps";
import type { OpenEngines } from "../engines";
import { type Finding, fault, ok, warning } from "./finding";
import { SAMPLES, type Sample } from "./samples";

const MOST_SECONDS = 120;
const CAUSE_CHARACTERS = 300;

async function convertSample(
  { engines, scratch, detectType }: StepRunner,
  { source, target, bytes }: Sample,
): Promise<void> {
  const folder = scratch.create("job");
  const input = {
    path: localPath(folder, "input", 0, FORMATS[source].mime),
    name: `input.${source}`,
    mime: FORMATS[source].mime,
  };
  writeFileSync(input.path, bytes());
  const timeoutSeconds = (family: Family): number => Math.min(engines.timeoutSeconds(family), MOST_SECONDS);
  const { outputs } = await runSteps(
    { engines: { ...engines, timeoutSeconds }, scratch, detectType },
    {
      folder,
      inputs: [input],
      assets: [],
      steps: [{ op: "convert", to: target }],
      outputName: null,
      isConversion: true,
      preserveMetadata: false,
      signal: new AbortController().signal,
      progress: () => undefined,
      scan: async () => undefined,
      isScanning: async () => false,
    },
  );
  for (const { path, name, sizeBytes } of outputs) {
    const { mime } = await detectType(fileSource(path, sizeBytes), "application/octet-stream", name);
    if (mime !== FORMATS[target].mime) throw new ConvertdError("engine_failed", `The result is ${mime}.`);
  }
}

export async function checkConversion(runner: StepRunner & { engines: OpenEngines }, family: Family): Promise<Finding> {
  const check = `convert.${family}`;
  const sample = SAMPLES[family];
  const pair = `${sample.source} to ${sample.target}`;
  const available = { installed: new Set(runner.engines.installed), served: FAMILIES };
  const missing = missingPackages(available, findRoute(sample.source, sample.target)?.plan ?? [], sample.source);
  if (missing.length > 0) {
    return warning(check, `${pair} was not tried, as its engine is missing.`, `Install ${missing.join(", ")}.`);
  }
  const started = performance.now();
  try {
    await convertSample(runner, sample);
    return ok(check, `Converted ${pair} in ${Math.round(performance.now() - started)} ms.`);
  } catch (error) {
    const cause = error instanceof Error && error.cause ? messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS) : "";
    const fix = `Fix any other fault first. Then check the limits in [workers.${family}], and reinstall the engine.`;
    return fault(check, `Converting ${pair} failed. ${messageOf(error)} ${cause}`.trim(), fix);
  }
}

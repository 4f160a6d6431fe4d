import { writeFileSync } from "node:fs";
import { missingPackages } from "../../catalog/availability";
import { fullCatalog } from "../../catalog/catalog";
import { FORMATS } from "../../catalog/formats";
import { type Plan, trace } from "../../catalog/plan";
import { ConvertdError, messageOf } from "../../core/errors";
import { FAMILIES, type Family } from "../../core/families";
import { fileSource } from "../../core/file-source";
import { SECOND_MS } from "../../core/units";
import type { StepRunner } from "../../worker/context";
import { localPath, runSteps } from "../../worker/run-steps";
import type { OpenEngines } from "../engines";
import { type Finding, fault, ok, warning } from "./finding";
import { listPackages } from "./packages";
import { SAMPLE_FILES } from "./sample-files";
import { describeSample, planOfSample, SAMPLES, type Sample } from "./samples";

/** How long the doctor waits for one sample, whatever the config allows a job. */
const MOST_SECONDS = 120;
const CAUSE_CHARACTERS = 300;

type Trial = Sample & { name: string; plan: Plan; missing: string[] };

async function convertSample(runner: StepRunner, { source, steps, plan }: Trial, signal: AbortSignal): Promise<void> {
  const folder = runner.scratch.create("job");
  const { mime } = FORMATS[source];
  const input = { path: localPath(folder, "input", 0, mime), name: `input.${source}`, mime };
  writeFileSync(input.path, SAMPLE_FILES[source]());
  const { outputs } = await runSteps(runner, {
    folder,
    inputs: [input],
    // A step that needs an asset names the input.
    assets: [input],
    steps,
    outputName: null,
    isConversion: true,
    preserveMetadata: false,
    signal,
    progress: () => undefined,
    scan: async () => undefined,
    isScanning: async () => false,
  });
  if (outputs.length === 0) throw new ConvertdError("engine_failed", "There is no result.");
  const target = trace(plan, source).output;
  if (!target) return;
  for (const { path, name, sizeBytes } of outputs) {
    // JSON counts as plain text unless it is declared.
    const declared = target === "json" ? FORMATS.json.mime : "application/octet-stream";
    const found = await runner.detectType(fileSource(path, sizeBytes), declared, name);
    if (found.mime !== FORMATS[target].mime) throw new ConvertdError("engine_failed", `The result is ${found.mime}.`);
  }
}

function describeError(error: unknown): string {
  const cause = error instanceof Error && error.cause ? messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS) : "";
  return `${messageOf(error)} ${cause}`.trim();
}

const namesOf = (trials: { name: string }[]): string => trials.map(({ name }) => name).join(", ");

async function runTrials(runner: StepRunner, family: Family, trials: Trial[], mostSeconds: number): Promise<Finding> {
  const check = `convert.${family}`;
  const started = performance.now();
  const failures: { name: string; reason: string }[] = [];
  let fix = `Fix any other fault first. Then check the limits in [workers.${family}], and reinstall the engine.`;
  for (const trial of trials) {
    const signal = AbortSignal.timeout(mostSeconds * SECOND_MS);
    try {
      await convertSample(runner, trial, signal);
    } catch (error) {
      if (!signal.aborted) {
        failures.push({ name: trial.name, reason: describeError(error) });
        continue;
      }
      const reason = `The doctor stopped waiting after ${mostSeconds} s, its own limit, and tried no more of this family.`;
      failures.push({ name: trial.name, reason });
      fix = "Run the doctor again when the machine is less busy. If the engine still hangs, reinstall it.";
      break;
    }
  }
  if (failures.length === 0) {
    return ok(check, `Converted ${namesOf(trials)} in ${Math.round(performance.now() - started)} ms.`);
  }
  const byReason = [...Map.groupBy(failures, ({ reason }) => reason)];
  return fault(
    check,
    byReason.map(([reason, failed]) => `Converting ${namesOf(failed)} failed. ${reason}`).join(" "),
    fix,
  );
}

export async function checkConversions(
  runner: StepRunner & { engines: OpenEngines },
  family: Family,
  mostSeconds = MOST_SECONDS,
): Promise<Finding[]> {
  const catalog = fullCatalog();
  const available = { installed: new Set(runner.engines.installed), served: FAMILIES };
  const trials = SAMPLES[family].map((sample): Trial => {
    const plan = planOfSample(catalog, sample);
    return { ...sample, name: describeSample(sample), plan, missing: missingPackages(available, plan, sample.source) };
  });
  const possible = trials.filter(({ missing }) => missing.length === 0);
  // A missing optional package is no cause for a warning, and another check lists it.
  const skipped = trials.filter(({ plan, source }) =>
    trace(plan, source).needs.some(({ id, adds }) => !adds && !available.installed.has(id)),
  );
  const findings = possible.length > 0 ? [await runTrials(runner, family, possible, mostSeconds)] : [];
  if (skipped.length > 0) {
    const packages = skipped.flatMap(({ missing }) => missing);
    const message = `Not tried, as an engine is missing or too old: ${namesOf(skipped)}.`;
    findings.push(
      warning(`convert.${family}`, message, `Install ${listPackages(packages, runner.engines.installed)}.`),
    );
  }
  return findings;
}

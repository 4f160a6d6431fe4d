import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { FORMATS } from "../../catalog/formats";
import { resolveOptions } from "../../catalog/options";
import type { Route } from "../../catalog/route";
import { ROUTES } from "../../catalog/routes";
import { ConvertdError, messageOf } from "../../core/errors";
import { fileSource } from "../../core/file-source";
import type { DetectType } from "../../core/inspection";
import type { Scratch } from "../../system/scratch";
import type { Lane } from "../../worker/context";
import { convert, type Work } from "../../worker/convert";
import { type Finding, fault, ok, warning } from "./finding";
import { SAMPLES, type Sample } from "./samples";

const MOST_SECONDS = 120;
const CAUSE_CHARACTERS = 300;

async function convertSample(
  lane: Lane,
  route: Route,
  { source, target, bytes }: Sample,
  scratch: Scratch,
  detectType: DetectType,
): Promise<void> {
  const inputName = `input.${source}`;
  const input = join(scratch.create("input"), inputName);
  writeFileSync(input, bytes());
  const [preset] = route.presets;
  const work: Work = {
    input,
    inputName,
    workDir: scratch.create("work"),
    source,
    target,
    preset: preset.id,
    options: resolveOptions(route, preset, {}),
    preserveMetadata: false,
    signal: new AbortController().signal,
    progress: () => undefined,
    scan: async () => undefined,
  };
  const timeoutSeconds = Math.min(lane.timeoutSeconds, MOST_SECONDS);
  const { output, sizeBytes } = await convert({ ...lane, timeoutSeconds }, work, scratch.root);
  const { mime } = await detectType(fileSource(output, sizeBytes), "application/octet-stream", output);
  if (mime !== FORMATS[target].mime) throw new ConvertdError("engine_failed", `The result is ${mime}.`);
}

export async function checkConversion(
  lane: Lane,
  installed: string[],
  scratch: Scratch,
  detectType: DetectType,
): Promise<Finding> {
  const check = `convert.${lane.family}`;
  const sample = SAMPLES[lane.family];
  const pair = `${sample.source} to ${sample.target}`;
  const route = ROUTES.find(({ sources, target }) => target === sample.target && sources.includes(sample.source));
  const missing = route?.needs.filter(({ id }) => !installed.includes(id)).map((engine) => engine.package) ?? [];
  if (!route || missing.length > 0) {
    return warning(check, `${pair} was not tried, as its engine is missing.`, `Install ${missing.join(", ")}.`);
  }
  const started = performance.now();
  try {
    await convertSample(lane, route, sample, scratch, detectType);
    return ok(check, `Converted ${pair} in ${Math.round(performance.now() - started)} ms.`);
  } catch (error) {
    const cause = error instanceof Error && error.cause ? messageOf(error.cause).trim().slice(-CAUSE_CHARACTERS) : "";
    const fix = `Fix any other fault first. Then check the limits in [workers.${lane.family}], and reinstall the engine.`;
    return fault(check, `Converting ${pair} failed. ${messageOf(error)} ${cause}`.trim(), fix);
  }
}

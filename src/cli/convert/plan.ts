import { basename, dirname, join, resolve } from "node:path";
import { createLocalDetector } from "../../app/local-detector";
import { type FormatId, formatOfMime, outputName } from "../../catalog/formats";
import { routesFrom } from "../../catalog/routes";
import { ConvertdError, hasCode } from "../../core/errors";
import type { DetectType } from "../../core/inspection";
import { type Input, listInputs, mimeOfFile, statOf } from "./inputs";
import { failed, type Outcome, skipped } from "./outcome";

export type Job = { input: string; output: string; mime: string };
export type Plan = { jobs: Job[]; settled: Outcome[] };

/** The same for every name of one file. */
function identity(path: string): string {
  const stats = statOf(path);
  return stats ? `${stats.dev}:${stats.ino}` : resolve(path);
}

async function planOne(detectType: DetectType, input: Input, target: FormatId, output: string): Promise<Job | Outcome> {
  const { path, fromFolder } = input;
  if (input.error) return failed(path, input.error);
  try {
    const mime = await mimeOfFile(detectType, path);
    const source = formatOfMime(mime);
    const targets = routesFrom(source).map((route) => route.target);
    if (!targets.includes(target)) {
      const others = targets.length > 0 && !fromFolder ? ` Its targets are ${targets.join(", ")}.` : "";
      throw new ConvertdError("unsupported_target", `${mime} cannot be converted to ${target}.${others}`);
    }
    if (fromFolder && identity(path) === identity(output)) return skipped(path, `It is already named .${target}.`);
    return { input: path, output, mime };
  } catch (error) {
    const isUnfit = hasCode(error, "unsupported_target", "unsupported_input");
    return fromFolder && isUnfit ? skipped(path, error.message) : failed(path, error);
  }
}

function withoutClashes({ jobs, settled }: Plan): Plan {
  const inputs = new Set(
    [...jobs, ...settled.filter(({ status }) => status === "failed")].map(({ input }) => identity(input)),
  );
  const claimed = new Map<string, string>();
  const plan: Plan = { jobs: [], settled: [...settled] };
  for (const job of jobs) {
    const key = identity(job.output);
    const rival = claimed.get(key);
    if (inputs.has(key) || rival !== undefined) {
      const clash = rival === undefined ? "is an input, which is never replaced" : `is also the output of ${rival}`;
      const message = `${job.output} ${clash}. Name another output with -o.`;
      plan.settled.push(failed(job.input, new ConvertdError("already_exists", message)));
    } else {
      claimed.set(key, job.input);
      plan.jobs.push(job);
    }
  }
  return plan;
}

export function namesOneFile(paths: string[], output: string): boolean {
  const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;
  return paths.length === 1 && !output.endsWith("/") && ![...paths, output].some(isFolder);
}

/** Decides every output before anything is written. */
export async function planJobs(paths: string[], target: FormatId, output: string | undefined): Promise<Plan> {
  const file = output !== undefined && namesOneFile(paths, output) ? output : undefined;
  const plan: Plan = { jobs: [], settled: [] };
  await using detector = createLocalDetector();
  for (const input of listInputs(paths, output)) {
    const folder = output === undefined ? dirname(input.path) : join(output, dirname(input.relative));
    const destination = file ?? join(folder, outputName(basename(input.path), target));
    const planned = await planOne(detector.detectType, input, target, destination);
    if ("status" in planned) plan.settled.push(planned);
    else plan.jobs.push(planned);
  }
  return withoutClashes(plan);
}

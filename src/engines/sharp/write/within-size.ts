import { renameSync, rmSync, statSync } from "node:fs";
import { QUALITY } from "../../../catalog/options/pictures";
import { KB } from "../../../core/units";
import type { EngineWarning } from "../../../core/warnings";
import type { ImageJob } from "../job";
import { workingFile } from "../programs";

type Write = (job: ImageJob) => Promise<void>;
type Attempt = { output: string; bytes: number; warnings: EngineWarning[] };

async function attempt(quality: number, job: ImageJob, write: Write): Promise<Attempt> {
  const output = workingFile(job, "attempt");
  const warnings: EngineWarning[] = [];
  const warn: ImageJob["warn"] = (code, message) => void warnings.push({ code, message });
  await write({ ...job, output, options: { ...job.options, quality }, warn, progress: () => undefined });
  return { output, bytes: statSync(output).size, warnings };
}

/** Halves the range of qualities below `best`, which is too large. If none fits, this gives the smallest result. */
async function search(best: Attempt, limit: number, job: ImageJob, write: Write): Promise<Attempt> {
  let chosen = best;
  for (let low: number = QUALITY.min, high = job.options.quality - 1; low <= high; ) {
    const quality = (low + high) >> 1;
    const tried = await attempt(quality, job, write);
    const fits = tried.bytes <= limit;
    if (fits) low = quality + 1;
    else high = quality - 1;
    const isBetter = fits || tried.bytes < chosen.bytes;
    rmSync((isBetter ? chosen : tried).output);
    if (isBetter) chosen = tried;
    job.progress(1 - (0.8 * (high - low + 1)) / job.options.quality);
  }
  return chosen;
}

/** Writes the result at the best quality that fits `maxKb`, up to the one that was asked for. */
export async function writeWithinSize(maxKb: number, job: ImageJob, write: Write): Promise<void> {
  const limit = maxKb * KB;
  const hasQualities = job.target !== "png" || job.options.palette;
  const best = await attempt(job.options.quality, job, write);
  const chosen = best.bytes > limit && hasQualities ? await search(best, limit, job, write) : best;
  renameSync(chosen.output, job.output);
  for (const { code, message } of chosen.warnings) job.warn(code, message);
  if (chosen.bytes <= limit) return;
  const advice = hasQualities ? "No quality fits, so set a smaller width." : "Set palette, or a smaller width.";
  job.warn("size_not_reached", `The result has ${Math.ceil(chosen.bytes / KB)} kB, more than ${maxKb}. ${advice}`);
}

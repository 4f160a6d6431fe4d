import { ConvertdError } from "../../core/errors";
import type { Step } from "../../core/records";
import { ARCHIVE_PRESET } from "../options/pages";

// A chain in which one step would undo another is refused before any work is done.

function contradiction(index: number, key: string, message: string): ConvertdError {
  return new ConvertdError("invalid_value", message, { field: `steps[${index}].${key}` });
}

function lockKey(step: Step): string | undefined {
  return ["password", "owner_password"].find((key) => step[key] !== undefined);
}

const locksPdf = (step: Step): boolean => step.op !== "pack" && lockKey(step) !== undefined;

const makesPdfa = ({ op, to, preset }: Step): boolean =>
  op === "pdfa" || op === "factur_x" || (to === "pdf" && preset === ARCHIVE_PRESET.id);

/** The steps that work on the same PDF as the one at `index`, each with its own index. */
function stepsOnSamePdf(steps: readonly Step[], index: number): [number, Step][] {
  const leavesPdf = ({ op, to }: Step): boolean => op === "pack" || (to !== undefined && to !== "pdf");
  const start = steps.findLastIndex((step, at) => at < index && leavesPdf(step)) + 1;
  const end = steps.findIndex((step, at) => at > index && leavesPdf(step));
  return [...steps.entries()].slice(start, end < 0 ? undefined : end);
}

function refuseWhatBreaksPdfa(steps: readonly Step[], index: number): void {
  const op = steps[index]?.op;
  const level = String(steps[index]?.level ?? (op === "factur_x" ? "3b" : "2b"));
  const neighbours = stepsOnSamePdf(steps, index);
  const isRepeated = neighbours.some(([at, step]) => at > index && makesPdfa(step));
  const isPreset = op === "convert";
  const maker = isPreset ? "the archive preset" : op;
  for (const [at, step] of neighbours) {
    if (locksPdf(step)) {
      const advice = "To protect the file, add a pack step with a password instead.";
      throw contradiction(at, "op", `PDF/A forbids encryption, so ${maker} cannot go with a PDF's password. ${advice}`);
    }
    // An invoice is made PDF/A-3 by its own step, which may follow the preset.
    const addsFiles = (step.op === "attach" && !isRepeated) || (step.op === "factur_x" && !isPreset);
    if (addsFiles && !level.startsWith("3")) {
      const advice = isPreset ? "Use a pdfa step of level 3b in place of the preset" : "level must be 3b";
      const message = `${advice} in a job with ${step.op}. PDF/A-${level} cannot hold the files.`;
      throw contradiction(index, isPreset ? "preset" : "level", message);
    }
    if (step.op === "merge" && at > index && !isRepeated) {
      throw contradiction(at, "op", `A merged PDF is not PDF/A, so merge must come before ${maker}.`);
    }
  }
}

/** Only `pack` can take a locked file further without opening it again. */
function refuseLockInMidJob(steps: readonly Step[]): void {
  for (const [index, step] of steps.entries()) {
    const key = lockKey(step);
    const next = steps[index + 1];
    if (key === undefined || next === undefined || next.op === "pack") continue;
    throw contradiction(index, key, `${key} must be set on the last step, or the next one would have to remove it.`);
  }
}

/** The steps have passed their own checks, and hold their passwords. */
export function refuseContradictions(steps: readonly Step[]): void {
  for (const [index, step] of steps.entries()) {
    if (makesPdfa(step)) refuseWhatBreaksPdfa(steps, index);
  }
  refuseLockInMidJob(steps);
}

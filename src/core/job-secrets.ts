import type { JobOrder, OptionValues, Step } from "./records";

// A job's passwords are kept apart from its record, in one map. Each key is the path of its field in the request.

export function inputPasswordKey(position: number): string {
  return `inputs[${position}].password`;
}

export function stepSecretKey(index: number, option: string): string {
  return `steps[${index}].${option}`;
}

function secretsOfStep(secrets: OptionValues, index: number): OptionValues {
  const prefix = stepSecretKey(index, "");
  const own = Object.entries(secrets).filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(own.map(([key, value]) => [key.slice(prefix.length), value]));
}

/** Puts each password back where the request had it. A conversion's keys are the bare options of its one step. */
export function restoreSecrets(
  job: Pick<JobOrder, "kind" | "steps" | "inputs">,
  secrets: OptionValues,
): { steps: Step[]; inputPasswords: (string | undefined)[] } {
  return {
    steps: job.steps.map((step, index) => ({
      ...step,
      ...(job.kind === "conversion" ? secrets : secretsOfStep(secrets, index)),
      op: step.op,
    })),
    inputPasswords: job.inputs.map((_, position) => secrets[inputPasswordKey(position)]?.toString()),
  };
}

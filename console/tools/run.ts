import { ApiError, api } from "../api";
import { failureOf } from "../files/wording";
import { type ChainStep, newKey, stepsToRun } from "./chain";
import { change, type Draft } from "./draft";
import { coverOf } from "./thumbnails";
import { toolFor } from "./tools";

/** The name under which a step wants a file to be uploaded, if it wants one. */
export function assetNameOf({ op, values }: ChainStep): string | undefined {
  return values[toolFor(op).asset ?? ""] || undefined;
}

function refusal(field: string, message: string): ApiError {
  return new ApiError(400, "invalid_request", message, field);
}

/** Refuses what the server would accept, and then do without something that the person meant to give. */
function checkComplete({ inputs, steps }: Draft): void {
  const absent = inputs.find(({ file }) => !file);
  if (absent) throw refusal("inputs", `${absent.name} has not been uploaded. Retry it, or remove it.`);
  const locked = inputs.findIndex(({ locked, password }) => locked && !password);
  if (locked >= 0) throw refusal(`inputs[${locked}].password`, "Type this file's password.");
  for (const [index, step] of steps.entries()) {
    const blank = Object.keys(step.secrets).find((key) => step.secrets[key] === "");
    if (blank) throw refusal(`steps[${index}].${blank}`, "Type this password. Passwords are never saved.");
    const name = assetNameOf(step);
    if (name && !step.asset) throw refusal(`steps[${index}].${toolFor(step.op).asset}`, `Choose ${name} again.`);
  }
}

/** A job that failed on a wrong password would count against the daily limit. Any other fault is left to the job. */
async function checkPasswords({ inputs }: Draft): Promise<void> {
  for (const [index, { file, locked, password }] of inputs.entries()) {
    if (!file || !locked) continue;
    const outcome = await coverOf({ fileId: file.id, password }, new AbortController().signal).catch((error) => error);
    if (outcome?.code !== "wrong_password") continue;
    throw refusal(`inputs[${index}].password`, failureOf({ error_code: outcome.code }));
  }
}

function jobRequest({ inputs, steps, preserveMetadata }: Draft, tag: string): object {
  const assets = new Map(steps.map((step) => [assetNameOf(step), step.asset]));
  return {
    inputs: inputs.map(({ file, password }) => ({ file_id: file?.id, password: password || undefined })),
    assets: [...assets].flatMap(([name, file]) => (name && file ? [{ file_id: file.id, name }] : [])),
    steps: stepsToRun(steps),
    preserve_metadata: preserveMetadata,
    tag,
  };
}

/** Queues the draft's job. The tag is how its page finds it again. */
export async function runDraft(draft: Draft, tag: string): Promise<void> {
  checkComplete(draft);
  await checkPasswords(draft);
  const request = jobRequest(draft, tag);
  const post = (): Promise<unknown> => api("POST", "jobs", request, { "Idempotency-Key": draft.idempotencyKey });
  for (const input of draft.inputs) input.used = true;
  change(draft);
  try {
    await post();
  } catch (error) {
    if (!(error instanceof ApiError) || error.code !== "idempotency_conflict") throw error;
    // The reply to an earlier press was lost, and the form has changed since. This is another job.
    change(draft, { idempotencyKey: newKey() });
    await post();
  }
  change(draft, { idempotencyKey: newKey() });
}

import { estimateMs } from "../catalog/cost";
import { baseName, relativeNameProblem } from "../catalog/file-names";
import { parseOption } from "../catalog/options/accept";
import { INPUT_PASSWORD } from "../catalog/options/passwords";
import { requireMetadataAllowed } from "../catalog/routes/accept";
import { type CallbackRequest, sealCallback } from "../core/callbacks";
import { ConvertdError, inField } from "../core/errors";
import { newId } from "../core/ids";
import { inputPasswordKey, restoreSecrets } from "../core/job-secrets";
import type { JobFile, JobOrder, JobWithOutputs, OptionValues, StoredFile } from "../core/records";
import { quoted } from "../core/spelling";
import { isPaid, queuePriority } from "../core/tiers";
import { acceptWebhook, admit } from "./admission";
import type { Caller, Context } from "./context";
import { isLive, ownFile } from "./files";
import type { RecordOfReply } from "./idempotency";
import { ownJob, requireRetriable } from "./job-control";

const MAX_TAG_LENGTH = 255;

/** `name` replaces the file's own, and may hold folders. `password` opens a locked input. */
export type FileReference = { fileId: string; name?: string; password?: string };

export type JobRequest = {
  inputs: FileReference[];
  assets?: FileReference[];
  /** As the client sent them. The catalog checks them. */
  steps: unknown;
  outputName?: string;
  preserveMetadata?: boolean;
  webhookUrl?: string;
  /** Its receivers must have been checked, and the files must be this job's alone, because they are deleted with it. */
  callback?: CallbackRequest;
  tag?: string;
  /** Whether the job serves only the request that waits for it. */
  transient?: boolean;
};

function invalid(field: string, problem: string): ConvertdError {
  return new ConvertdError("invalid_request", `${field} must be ${problem}.`, { field });
}

/** `count` is of inputs and assets together. */
export function requireAllowedFileCount({ policy }: Context, { account }: Caller, count: number, field: string): void {
  const limit = policy.tiers[account.tier].job_files_max;
  if (count <= limit) return;
  const message = `A job on the ${account.tier} tier takes up to ${limit} inputs and assets (tiers.${account.tier}.job_files_max), and this one has more.`;
  throw new ConvertdError("too_many_files", message, { field });
}

/** Makes the checks that need no file, so that a form can be refused before its files are stored. */
export function checkJobSettings(
  context: Context,
  caller: Caller,
  request: Omit<JobRequest, "inputs" | "assets">,
): void {
  const { outputName, tag } = request;
  const paid = isPaid(caller.account.tier);
  context.catalog.acceptSteps(request.steps, [{ name: "", mime: undefined }], paid);
  requireMetadataAllowed(request.preserveMetadata, paid);
  acceptWebhook(context, request.webhookUrl);
  if (outputName !== undefined && (outputName.includes("/") || relativeNameProblem(outputName))) {
    throw invalid("output_name", "a file name of up to 255 characters, with no slash or control character");
  }
  if (tag !== undefined && (tag.length > MAX_TAG_LENGTH || !tag.isWellFormed() || /\p{Cc}/u.test(tag))) {
    throw invalid("tag", `up to ${MAX_TAG_LENGTH} characters, with no control character`);
  }
}

async function resolveFiles(
  context: Context,
  caller: Caller,
  list: "inputs" | "assets",
  references: readonly FileReference[],
): Promise<{ files: JobFile[]; stored: StoredFile[] }> {
  const files: JobFile[] = [];
  const stored: StoredFile[] = [];
  for (const [position, { fileId, name }] of references.entries()) {
    const field = `${list}[${position}]`;
    const problem = name === undefined ? undefined : relativeNameProblem(name);
    if (problem) throw invalid(`${field}.name`, problem);
    const file = await ownFile(context, caller, fileId, field);
    // An upload's name is kept as it was sent, so only a harmless one may keep its folders, and only as an asset.
    const keepsFolders = list === "assets" && !relativeNameProblem(file.name);
    const ownName = keepsFolders ? file.name : baseName(file.name).replace(/^\.{0,2}$/, "file");
    files.push({ fileId: file.id, name: name ?? ownName, mime: file.mime });
    stored.push(file);
  }
  return { files, stored };
}

/** Steps find an asset by its name, so no two may share one. */
function checkAssets(references: readonly FileReference[], assets: readonly JobFile[]): void {
  const names = new Set<string>();
  for (const [position, { name }] of assets.entries()) {
    if (names.has(name)) throw invalid(`assets[${position}].name`, `unique, and ${quoted(name)} is there twice`);
    names.add(name);
  }
  const locked = references.findIndex(({ password }) => password !== undefined);
  if (locked >= 0) throw invalid(`assets[${locked}].password`, "left out, because an asset is used as it is");
}

function inputPasswords(inputs: readonly FileReference[]): OptionValues {
  const passwords: Record<string, OptionValues[string]> = {};
  for (const [position, { password }] of inputs.entries()) {
    if (password === undefined) continue;
    try {
      passwords[inputPasswordKey(position)] = parseOption({ ...INPUT_PASSWORD, key: "password" }, password);
    } catch (error) {
      throw inField(`inputs[${position}].`, error);
    }
  }
  return passwords;
}

/** Checks the steps against the inputs, and queues the job. */
export async function createJob(
  context: Context,
  caller: Caller,
  request: JobRequest,
  recordOfReply: RecordOfReply<JobOrder>,
): Promise<JobOrder> {
  const { account } = caller;
  const assetReferences = request.assets ?? [];
  if (request.inputs.length === 0) throw invalid("inputs", "a list of at least one file");
  requireAllowedFileCount(context, caller, request.inputs.length + assetReferences.length, "inputs");
  const { files: inputs, stored } = await resolveFiles(context, caller, "inputs", request.inputs);
  const { files: assets } = await resolveFiles(context, caller, "assets", assetReferences);
  checkAssets(assetReferences, assets);
  const assetNames = assets.map(({ name }) => name);
  const accepted = context.catalog.acceptSteps(request.steps, inputs, isPaid(account.tier), assetNames);
  checkJobSettings(context, caller, request);

  const id = newId();
  const secrets = { ...inputPasswords(request.inputs), ...accepted.secrets };
  const secretKeys = Object.keys(secrets);
  const order: JobOrder = {
    id,
    accountId: account.id,
    kind: request.transient ? "transient" : "job",
    bulkId: null,
    inputs,
    assets,
    steps: accepted.steps,
    secrets: secretKeys.length > 0 ? context.vault.seal(secrets, id) : null,
    secretKeys,
    family: accepted.family,
    needs: accepted.needs,
    outputName: request.outputName ?? null,
    tag: request.tag ?? null,
    preserveMetadata: request.preserveMetadata ?? false,
    priority: queuePriority(account.tier),
    estimateMs: estimateMs(accepted.plans, stored),
    webhookUrl: acceptWebhook(context, request.webhookUrl),
    bulkWebhookUrl: null,
    callback: request.callback && sealCallback(context.vault, request.callback, id),
  };
  await admit(context, caller, [order], accepted.gathers ? 1 : inputs.length, recordOfReply(order));
  return order;
}

/**
 * The request for a new job like one that failed or was cancelled. The old one stays as it ended.
 * `passwords` must hold each that the old one had, by its path, such as "steps[1].password".
 */
export async function retryRequest(
  context: Context,
  caller: Caller,
  id: string,
  passwords: Readonly<Record<string, string>>,
): Promise<JobRequest> {
  const { job } = await ownJob(context, caller, id, "job");
  requireRetriable(job);
  const missing = job.secretKeys.find((key) => !Object.hasOwn(passwords, key));
  if (missing) {
    const message = `Passwords are wiped when a job ends, so a retry must send ${missing} again, in passwords.`;
    throw new ConvertdError("invalid_request", message, { field: `passwords.${missing}` });
  }
  for (const key of Object.keys(passwords)) {
    if (job.secretKeys.includes(key)) continue;
    const [, input, step] = /^(?:inputs\[(\d+)\]\.password|steps\[(\d+)\]\.\w*password)$/.exec(key) ?? [];
    if (Number(input) < job.inputs.length || Number(step) < job.steps.length) continue;
    throw invalid(`passwords.${key.slice(0, 80)}`, "the path of a password in this job, such as inputs[0].password");
  }
  const restored = restoreSecrets(job, passwords);
  // A name that the job took from the upload may be one that a request could not give.
  const reference = ({ fileId, name }: JobFile): FileReference => ({
    fileId,
    name: relativeNameProblem(name) ? undefined : name,
  });
  return {
    inputs: job.inputs.map((input, position) => ({ ...reference(input), password: restored.inputPasswords[position] })),
    assets: job.assets.map(reference),
    steps: restored.steps,
    outputName: job.outputName ?? undefined,
    preserveMetadata: job.preserveMetadata,
    webhookUrl: job.webhookUrl ?? undefined,
    tag: job.tag ?? undefined,
  };
}

/** All of a completed job's outputs. Part of a result is never passed off as the whole. */
export function requireOutputs({ job, outputs }: JobWithOutputs): StoredFile[] {
  if (job.status !== "completed") {
    throw new ConvertdError("not_ready", `There is no output, because the job's status is ${job.status}.`);
  }
  return outputs.map(({ file, name }) => {
    if (file && isLive(file)) return file;
    throw new ConvertdError("not_found", `The output ${quoted(name)} has been deleted or has expired.`);
  });
}

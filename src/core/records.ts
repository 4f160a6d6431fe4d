import type { FileFacts } from "./facts";
import type { Family } from "./families";
import type { Tier } from "./tiers";
import type { WorkClass } from "./work-class";

// Every time in a record is in milliseconds since the Unix epoch.

export const SCOPES = ["files:write", "files:delete", "convert:write"] as const;
export type Scope = (typeof SCOPES)[number];

export type Account = { id: string; name: string; tier: Tier; disabled: boolean; admin: boolean; createdAt: number };

export type ApiKey = {
  id: string;
  accountId: string;
  prefix: string;
  hash: string;
  scopes: Scope[];
  /** Null follows the config; 0 is unlimited. */
  requestsPerMinute: number | null;
  conversionsPerMinute: number | null;
  createdAt: number;
  lastUsedAt: number | null;
  revokedAt: number | null;
  /** What the key is for, in its owner's words. */
  label: string | null;
};

/** An upload that has been signed and not yet finalized. */
export type Reservation = {
  id: string;
  accountId: string;
  storageKey: string;
  uploadToken: string;
  sizeBytes: number;
  expiresAt: number;
};

export type StoredFile = {
  id: string;
  accountId: string;
  storageKey: string;
  name: string;
  mime: string;
  sizeBytes: number;
  /** Known for outputs. */
  sha256: string | null;
  /** The signatures that found it clean, or null if it has not been scanned. */
  scannedWith: string | null;
  /** Null until they are first asked for. */
  facts: FileFacts | null;
  createdAt: number;
  expiresAt: number;
};

export type OptionValue = string | number | boolean;
export type OptionValues = Readonly<Record<string, OptionValue | undefined>>;

export type Warning = { code: string; message: string };

export const JOB_STATUSES = ["queued", "scanning", "processing", "completed", "failed", "cancelled"] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

/** A step as it was accepted, without its passwords. A conversion has one: `{ op: "convert", to, preset, ...options }`. */
export type Step = { op: string } & OptionValues;

/** A file as a job knows it. This stays readable after the file is deleted. */
export type JobFile = { fileId: string; name: string; mime: string };

export type CallbackStage = "result" | "error" | "event";

/** A callback as it is stored: an encrypted `CallbackRequest`, and its URLs without their queries, for the log. */
export type Callback = { shownUrls: Partial<Record<CallbackStage, string>>; sealed: string };

export type FileRole = "input" | "asset" | "output";

/**
 * A "conversion" was made through the conversion routes, and is the only kind that they show. A "transient" job serves
 * one request that waits for it. No route shows it, and its files last only while that request renews their lease.
 */
export type JobKind = "conversion" | "job" | "transient";

/** How long a transient job's file lasts after it is made or renewed. */
export const FILE_LEASE_MS = 60_000;

/** What was asked for. */
export type JobOrder = {
  id: string;
  accountId: string;
  kind: JobKind;
  bulkId: string | null;
  /** At least one. */
  inputs: JobFile[];
  assets: JobFile[];
  steps: Step[];
  /**
   * The passwords as one encrypted map, wiped when the job ends. A conversion's keys are option names, such as
   * "password". A job's are paths, such as "steps[1].password".
   */
  secrets: string | null;
  /** The keys of that map, which are kept. */
  secretKeys: string[];
  family: Family;
  /** The ids of what a worker must have installed to be given the job. */
  needs?: string[];
  outputName: string | null;
  tag: string | null;
  preserveMetadata: boolean;
  priority: number;
  /** About how long it takes on an idle machine. */
  estimateMs: number;
  webhookUrl: string | null;
  /** Called when the last conversion of the bulk ends. */
  bulkWebhookUrl: string | null;
  /** Where the result itself is to be sent. The job's files are deleted once that has been done or given up. */
  callback?: Callback | null;
  /** Warnings about the request itself. Those of the work are added to them. */
  warnings?: Warning[];
};

export type Job = JobOrder & {
  /** It follows from the estimate, until a quick job overruns. */
  workClass: WorkClass;
  status: JobStatus;
  progress: number;
  /** The attempts that count towards the limit. */
  attempts: number;
  /** Rises with every claim and never falls, so that a stale worker's writes match no row. */
  claim: number;
  errorCode: string | null;
  errorMessage: string | null;
  warnings: Warning[];
  /** When storage or the scanner first kept it waiting. */
  outageSince: number | null;
  queuedAt: number;
  startedAt: number | null;
  completedAt: number | null;
};

/** `file` is null once the output has been deleted. */
export type JobOutput = JobFile & { file: StoredFile | null };

export type JobWithOutputs = { job: Job; outputs: JobOutput[] };

/** A job of one input and one convert step, in the terms of the conversion routes. */
export type Conversion = {
  inputFileId: string;
  inputName: string;
  sourceMime: string;
  target: string;
  preset: string;
  options: OptionValues;
};

export function conversionOf(job: Pick<JobOrder, "inputs" | "steps">): Conversion {
  const [input] = job.inputs;
  const [step] = job.steps;
  if (!input || step?.op !== "convert") throw new Error("The job is not a conversion.");
  const { op: _, to, preset, ...options } = step;
  return {
    inputFileId: input.fileId,
    inputName: input.name,
    sourceMime: input.mime,
    target: String(to),
    preset: String(preset),
    options,
  };
}

export function hasEnded(status: JobStatus): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

export type AuditEntry = {
  at: number;
  event: string;
  /** The name of the account concerned. */
  account: string | null;
  /** Who did it: an account's name, or one of `ACTORS`. */
  actor: string;
  details: Record<string, unknown>;
};

/** The first answer to a request that carried an Idempotency-Key, which is its `name`. */
export type IdempotencyRecord = {
  accountId: string;
  name: string;
  fingerprint: string;
  reply: string;
  expiresAt: number;
};

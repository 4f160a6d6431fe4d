import type { AuditStore } from "./audit";
import type { BatchStore, ItemRound } from "./batch";
import type { LoginStore, OverviewStore, WeakNodeStore } from "./console-store";
import type { FileFacts } from "./facts";
import type { Family } from "./families";
import type { IdentityStore } from "./identity";
import type { Rate } from "./rates";
import type { RecipeStore } from "./recipes";
import type {
  Account,
  ApiKey,
  AuditEntry,
  IdempotencyRecord,
  Job,
  JobKind,
  JobOrder,
  JobWithOutputs,
  Reservation,
  StoredFile,
  Warning,
} from "./records";
import type { Lane, LaneShare } from "./webhook-lanes";
import type { Delivery } from "./webhooks";

// Every method is one atomic operation, and what a client is told about is durable before the method resolves.

export type AccountStore = {
  /** False if the name is taken, in any case. */
  create(account: Account, entry: AuditEntry): Promise<boolean>;
  get(id: string): Promise<Account | undefined>;
  /** Matches without case, as `findByName` does. */
  named(name: string): Promise<Account | undefined>;
  list(): Promise<Account[]>;
  /** Disabling also ends the account's console sessions. */
  update(id: string, change: Partial<Pick<Account, "tier" | "disabled" | "admin">>, entry: AuditEntry): Promise<void>;
};

export type KeyWithAccount = { key: ApiKey; account: Account };

export type KeyStore = {
  create(key: ApiKey, entry: AuditEntry): Promise<void>;
  withHash(hash: string): Promise<KeyWithAccount | undefined>;
  withPrefix(prefix: string): Promise<KeyWithAccount | undefined>;
  list(accountId?: string): Promise<KeyWithAccount[]>;
  revoke(id: string, entry: AuditEntry): Promise<void>;
  setLabel(id: string, label: string | null, entry: AuditEntry): Promise<void>;
  markUsed(id: string, now: number): Promise<void>;
};

export type RateStore = {
  /** Returns 0 if the tokens were taken, and otherwise the seconds to wait. */
  take(rate: Rate, cost: number, now: number): Promise<number>;
};

/** An object that belongs to no file and is to be removed from storage. */
export type PendingDeletion = { storageKey: string; uploadToken: string | null };

export type Usage = { openUploads: number; storedBytes: number };

export type UploadStore = {
  /** Returns the limit that is in the way, if one is. A `storedBytes` of 0 is unlimited. */
  reserve(reservation: Reservation, limits?: Usage): Promise<keyof Usage | undefined>;
  usage(accountId: string): Promise<Usage>;
  setToken(id: string, uploadToken: string): Promise<void>;
  get(id: string): Promise<Reservation | undefined>;
  keepUntil(id: string, expiresAt: number): Promise<void>;
  /** Turns the reservation into the file. Returns the file as it was first accepted, or nothing if the upload has been dropped. */
  accept(file: StoredFile): Promise<StoredFile | undefined>;
  /** Drops the reservation, unless it has become a file meanwhile. */
  reject(id: string, entry?: AuditEntry): Promise<PendingDeletion | undefined>;
};

/** One account's rows, newest first, with ids below `before`. */
export type PageRequest = {
  accountId: string;
  before?: string;
  limit: number;
  /** Aborts when nobody waits for the page any more. A long search then ends with what it has. */
  hungUp?: AbortSignal;
};

export type FileStore = {
  /** Those that have not expired by `now`. */
  list(filter: PageRequest & { now: number; mime?: string; name?: string }): Promise<StoredFile[]>;
  get(id: string): Promise<StoredFile | undefined>;
  /** Those that exist, in no order. */
  getMany(ids: string[]): Promise<StoredFile[]>;
  markScanned(id: string, signatures: string): Promise<void>;
  setFacts(id: string, facts: FileFacts): Promise<void>;
  /** Sets when these files, or the uploads that become them, expire. */
  keepUntil(ids: string[], expiresAt: number): Promise<void>;
  /** Also cancels the unfinished jobs that have the file as an input or an asset. */
  remove(id: string, now: number): Promise<PendingDeletion | undefined>;
  /** Leaves a file that an unfinished job has as an input or an asset. */
  removeUnlessNeeded(id: string, now: number): Promise<PendingDeletion | "needed" | undefined>;
};

/** What a request would cost, and the limits that it must fit. */
export type Charge = {
  accountId: string;
  /** How many conversions to charge to the rates and to the daily count. */
  cost: number;
  rate: Rate;
  accountRate?: Rate;
  /** 0 is unlimited, here and for the bytes. */
  dailyLimit: number;
  storedBytesLimit: number;
  queueLimit: number;
  /** How many unfinished jobs the account may have even though others have filled the queue. */
  queueReserve?: number;
  now: number;
};

export type Admission = Charge & {
  orders: JobOrder[];
  /** Stored with the orders. If its key is taken, they are refused as a repeat. */
  idempotencyRecord?: IdempotencyRecord;
  /** The item that the one order is for. If it no longer waits, the order is refused as a repeat. */
  batchItem?: ItemRound;
};

export type Refusal =
  /** `order` is an index into the orders, and `position` one into its inputs or assets. */
  | { reason: "input_gone"; order: number; role: "input" | "asset"; position: number }
  | { reason: "rate" | "account_rate"; retryAfterSeconds: number }
  | { reason: "daily" | "queue_full" | "stored_bytes" | "repeat" | "disabled" };

/** `name` and `inputFileId` match any input. Only a conversion has a `target`. */
export type JobFilter = PageRequest & {
  kind?: JobKind;
  status?: string;
  family?: string;
  target?: string;
  name?: string;
  inputFileId?: string;
  bulkId?: string;
  tag?: string;
};

export type FamilyLoad = { family: Family; queued: number; running: number; oldestQueuedAt: number | null };

export type JobStore = {
  /** Charges the limits and queues every order, or does neither. */
  admit(admission: Admission): Promise<Refusal | undefined>;
  /** Says which limit one more job would run into now, and charges nothing. */
  wouldRefuse(charge: Charge): Promise<Refusal | undefined>;
  get(id: string): Promise<JobWithOutputs | undefined>;
  list(filter: JobFilter): Promise<JobWithOutputs[]>;
  /** As `list`, for a caller that reads the jobs one at a time. */
  listIds(filter: JobFilter): Promise<string[]>;
  /** Oldest first. */
  ofBulk(bulkId: string): Promise<JobWithOutputs[]>;
  /** Does nothing to one that has ended, and then returns false and records no entry. */
  cancel(id: string, now: number, entry?: AuditEntry): Promise<boolean>;
  /** Cancels the jobs that the account has now, some in each transaction. Returns how many. */
  cancelAllOf(accountId: string): Promise<number>;
  unfinishedAmong(ids: string[]): Promise<string[]>;
  /** Cancels it too. Only what the console counts is kept, and `get` no longer finds it. Its files are not dropped. */
  erase(id: string, now: number): Promise<void>;
  /** For each family that has unfinished jobs. */
  load(): Promise<FamilyLoad[]>;
  /** Calls back whenever a job ends. Returns how to stop listening. */
  onEnded(listener: (id: string) => void): () => void;
};

/** One claim on a job. A write that names a stale one changes nothing, and returns false. */
export type Attempt = Pick<Job, "id" | "claim">;

export type Failure = { code: string; message: string };

/** How a job is queued again. Unless it `counts`, the attempt is given back. */
export type Release = { runAt: number; counts: boolean; outageSince: number | null };

export type AttemptStore = {
  report(attempt: Attempt, status: "scanning" | "processing", progress: number): Promise<boolean>;
  /**
   * Notes objects that are about to be written, so that they are removed unless `complete` adopts them. That is soon
   * after the attempt `writer` is over, and at the latest after a day.
   */
  stage(storageKeys: string[], now: number, writer?: Attempt): Promise<void>;
  /** Makes files of all the staged outputs, or of none. */
  complete(attempt: Attempt, outputs: StoredFile[], warnings: Warning[]): Promise<boolean>;
  fail(attempt: Attempt, failure: Failure, now: number): Promise<boolean>;
  /** Fails the job and, if a stored file is to blame, removes it as `FileStore.remove` does. */
  quarantine(
    job: Attempt,
    fileId: string | undefined,
    failure: Failure,
    entry: AuditEntry,
  ): Promise<PendingDeletion | undefined>;
  release(attempt: Attempt, again: Release): Promise<boolean>;
};

/** A running job's hold on its worker. */
export type Slot = {
  /** Lets the queue start another job while this one stores its results. */
  free(): void;
  /** The job has overrun in the quick room, which another account now needs. It is to be released at once. */
  evicted: AbortSignal;
};

/** Must end or release the job. */
export type JobHandler = (job: Job, slot: Slot) => Promise<void>;

/** Further slots, for quick jobs only. One that runs for longer than `limitMs` counts as long from then on. */
export type QuickRoom = { slots: number; limitMs: number };

/** The families that a node converts, each with the engines that it has. */
export type Capabilities = Partial<Record<Family, string[]>>;

/** A cluster's workers, each kind once. Those that have `gone` were alive a short while ago. */
export type ClusterWorkers = { live: Capabilities[]; gone: Capabilities[] };

export type Queue = {
  /** Runs up to `slots` of the family's jobs at a time, and those that `room` takes. */
  work(family: Family, slots: number, handler: JobHandler, room?: QuickRoom): Promise<void>;
  /** Claims no more, and resolves once every handler has returned. */
  stop(): Promise<void>;
};

export type RetentionStore = {
  /** Drops a batch of what is overdue: uploads, files that no lasting job holds, old records. Returns how many. */
  expire(now: number, recordsEndedBefore: number): Promise<number>;
  /** Erases all transient jobs and drops their files. It is for when no request can be waiting for one. */
  dropTransient(now: number): Promise<void>;
  /** Brings the index of names up to date, and returns true if it left some for later. It only speeds searches. */
  indexNames(now: number, signal?: AbortSignal): Promise<boolean>;
  dueDeletions(now: number): Promise<PendingDeletion[]>;
  /** For when the object has been deleted from storage. */
  forget(deletion: PendingDeletion): Promise<void>;
  postpone(deletion: PendingDeletion, until: number): Promise<void>;
};

export type IdempotencyStore = {
  get(accountId: string, name: string): Promise<IdempotencyRecord | undefined>;
  /** Stores the record unless its key is taken. Returns the one that was stored first. */
  keep(record: IdempotencyRecord): Promise<IdempotencyRecord>;
};

export type DeliveryStore = {
  /** The lanes that have pending deliveries. The time that it takes does not grow with their backlogs. */
  lanes(): Promise<Lane[]>;
  /** Takes up to `count` that are due from each lane, and hides them from others until `until`. */
  lease(now: number, until: number, shares: readonly LaneShare[]): Promise<(Delivery & { lane: string })[]>;
  /** Keeps a delivery hidden for longer, unless an attempt has been recorded since it was leased. */
  extendLease(delivery: Delivery, until: number): Promise<void>;
  /**
   * A stage of a callback that is over is deleted. This then drops the job's files, whose objects it returns, and
   * queues the next stage, or erases the job if there is none.
   */
  record(delivery: Delivery): Promise<PendingDeletion[]>;
  list(filter: PageRequest & { subjectId?: string; status?: string }): Promise<Delivery[]>;
  onQueued(listener: () => void): () => void;
};

export type SettingStore = {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string): Promise<void>;
};

export type Store = {
  accounts: AccountStore;
  keys: KeyStore;
  requestRates: RateStore;
  uploads: UploadStore;
  files: FileStore;
  jobs: JobStore;
  attempts: AttemptStore;
  batches: BatchStore;
  logins: LoginStore;
  identities: IdentityStore;
  overview: OverviewStore;
  weakNodes: WeakNodeStore;
  recipes: RecipeStore;
  idempotency: IdempotencyStore;
  deliveries: DeliveryStore;
  retention: RetentionStore;
  audit: AuditStore;
  settings: SettingStore;
  /** Settles what a crashed server left running, and returns the queue. */
  openQueue(capabilities?: Capabilities): Promise<Queue>;
  /** What the workers of a cluster can do. A single machine has no such method. */
  clusterWorkers?(): Promise<ClusterWorkers>;
  /** Runs work that has writes of its own on one node at a time. A single machine has no such method. */
  exclusively?<Result>(lock: string, work: () => Promise<Result>): Promise<Result>;
  check(): Promise<void>;
  close(): Promise<void>;
};

import type { Catalog } from "../catalog/catalog";
import type { Downloader } from "../core/downloader";
import type { FileFacts } from "../core/facts";
import type { DetectType, Scanner } from "../core/inspection";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import type { Pacer } from "../core/pacer";
import type { PageThumbnails, ThumbnailRequest } from "../core/page-thumbnails";
import type { Rate } from "../core/rates";
import type { Account, Scope, StoredFile } from "../core/records";
import type { Storage } from "../core/storage";
import type { Store } from "../core/store";
import type { Tier, TierLimits } from "../core/tiers";
import type { Vault } from "../core/vault";

/** Who may sign in through the OpenID Connect provider, and as what. `issuer` is empty when there is none. */
export type OidcPolicy = {
  issuer: string;
  label: string;
  name_claim: string;
  groups_claim: string;
  required_groups: string[];
  admin_groups: string[];
  max_groups: string[];
  pro_groups: string[];
  default_tier: Tier;
  session_hours: number;
};

/** The operator's rules. */
export type Policy = {
  tiers: Record<Tier, TierLimits>;
  oidc: OidcPolicy;
  gotenberg: { account: string };
  console: { conversions_per_minute: number; passwords: boolean };
  webhooks: { allowed_hosts: string[] };
  fetch: { allowed_hosts: string[] };
  limits: {
    requests_per_minute: number;
    conversions_per_minute: number;
    account_requests_per_minute: number;
    account_conversions_per_minute: number;
    failed_sign_ins_per_name: number;
    failed_sign_ins_per_address: number;
    queue_length: number;
    queue_reserve: number;
    open_uploads: number;
    record_days: number;
  };
};

/** Enough for managing accounts and keys. */
export type AdminContext = {
  store: Store;
  policy: Policy;
  /** Who acts, for the audit log: see `actingAs`. Without one it is the server itself. */
  actor?: string;
  /** Where the request came from, for the audit log and the sign-in throttle. */
  clientAddress?: string;
};

export type Context = AdminContext & {
  storage: Storage;
  scanner: Scanner;
  pacer: Pacer;
  detectType: DetectType;
  /** Fetches a file, and has an engine read it in the sandbox. */
  readFacts(file: StoredFile): Promise<FileFacts>;
  /** Has the engines draw some of a file's pages, in the sandbox. */
  drawThumbnails(request: ThumbnailRequest): Promise<PageThumbnails>;
  /** Says that an upload has begun, so that its engine can start while the bytes arrive. */
  expectUpload(file: { name: string; mime: string }): void;
  newDownloader(): Downloader;
  /** Throws when this machine's disk takes no more work. */
  checkDisk(): Promise<void>;
  catalog: Catalog;
  vault: Vault;
  webhookSecretOf(accountId: string): string;
  log: Log;
  metrics: Metrics;
};

/** `raisedBy` is the setting or command that a 429 names. */
export type NamedRate = Rate & { raisedBy: string };

/** A call must fit both: the rate of its key or of the console, and that of the whole account. */
export type Rates = { own: NamedRate; account: NamedRate };

/** A request's share of its account's storage quota, while its files arrive. */
export type Intake = Disposable & {
  /** Throws unless the request could be accepted with files of this size in all. */
  makeRoom(bytes: number): Promise<void>;
  /** For bytes that the store has begun to count. */
  handOver(bytes: number): void;
};

/** Who is asking, however they proved it. */
export type Caller = {
  account: Account;
  scopes: readonly Scope[];
  requestRates: Rates;
  conversionRates: Rates;
  /** Only for a request that brings files. */
  intake?: Intake;
  /** Aborts when the client hangs up. */
  hungUp?: AbortSignal;
  /** Notes a new file that lasts only as long as this request, and gives the time at which it expires for now. */
  leaseFile?(id: string): number;
};

import type { Family } from "./families";
import type { Tier } from "./tiers";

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
  createdAt: number;
  expiresAt: number;
};

export type OptionValue = string | number | boolean;
export type OptionValues = Readonly<Record<string, OptionValue | undefined>>;

export type Warning = { code: string; message: string };

export const CONVERSION_STATUSES = ["queued", "scanning", "processing", "completed", "failed", "cancelled"] as const;
export type ConversionStatus = (typeof CONVERSION_STATUSES)[number];

/** What was asked for. */
export type ConversionOrder = {
  id: string;
  accountId: string;
  bulkId: string | null;
  inputFileId: string;
  inputName: string;
  family: Family;
  sourceMime: string;
  target: string;
  preset: string;
  /** As requested, without the passwords. */
  options: OptionValues;
  /** The passwords, encrypted. Wiped when the conversion ends. */
  secrets: string | null;
  /** The names of the passwords that were given. */
  secretKeys: string[];
  preserveMetadata: boolean;
  priority: number;
  webhookUrl: string | null;
  /** Called when the last conversion of the bulk ends. */
  bulkWebhookUrl: string | null;
};

export type Conversion = ConversionOrder & {
  status: ConversionStatus;
  progress: number;
  /** The attempts that count towards the limit. */
  attempts: number;
  /** Rises with every claim and never falls, so that a stale worker's writes match no row. */
  claim: number;
  errorCode: string | null;
  errorMessage: string | null;
  warnings: Warning[];
  outputFileId: string | null;
  /** When storage or the scanner first kept it waiting. */
  outageSince: number | null;
  queuedAt: number;
  startedAt: number | null;
  completedAt: number | null;
};

export function hasEnded(status: ConversionStatus): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

export type AuditEntry = {
  at: number;
  event: string;
  /** The name of the account concerned. */
  account: string | null;
  details: Record<string, unknown>;
};

/** The first answer to a request that carried an Idempotency-Key, which is its `name`. */
export type Receipt = { accountId: string; name: string; fingerprint: string; reply: string; expiresAt: number };

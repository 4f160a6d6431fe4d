import { bigint, boolean, customType, doublePrecision, pgTable, text } from "drizzle-orm/pg-core";
import type { BatchItem, ItemFault, ItemSettings } from "../../core/batch";
import type { Ticket } from "../../core/console-store";
import type { FileFacts } from "../../core/facts";
import type { Family } from "../../core/families";
import type { Callback, FileRole, JobKind, JobStatus, Scope, Step, Warning } from "../../core/records";
import type { Tier } from "../../core/tiers";
import type { Delivery, DeliveryAttempt } from "../../core/webhooks";
import type { WorkClass } from "../../core/work-class";

// The columns that queries see in PostgreSQL. ../sqlite/schema.ts has the same ones, and a test compares the two.
// The migrations in embedded/migrations/postgres create them, with their indexes and constraints.

const whole = () => bigint({ mode: "number" });

/** JSON kept as text, because jsonb would reorder keys and refuse a NUL in a file's name. */
const json = customType<{ data: unknown; driverData: string }>({
  dataType: () => "text",
  toDriver: (value) => JSON.stringify(value),
  fromDriver: (stored) => JSON.parse(stored),
});

export const settings = pgTable("settings", {
  name: text().primaryKey(),
  value: text().notNull(),
});

export const counters = pgTable("counters", {
  name: text().primaryKey(),
  value: whole().notNull(),
});

export const accounts = pgTable("accounts", {
  id: text().primaryKey(),
  name: text().notNull(),
  tier: text().$type<Tier>().notNull(),
  disabled: boolean().notNull(),
  admin: boolean().notNull(),
  createdAt: whole().notNull(),
});

export const apiKeys = pgTable("api_keys", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  prefix: text().notNull(),
  hash: text().notNull(),
  scopes: json().$type<Scope[]>().notNull(),
  requestsPerMinute: whole(),
  conversionsPerMinute: whole(),
  createdAt: whole().notNull(),
  lastUsedAt: whole(),
  revokedAt: whole(),
  label: text(),
});

export const rateBuckets = pgTable("rate_buckets", {
  id: text().primaryKey(),
  tokens: doublePrecision().notNull(),
  at: whole().notNull(),
});

export const dailyCounts = pgTable("daily_counts", {
  accountId: text().primaryKey(),
  day: whole().notNull(),
  conversions: whole().notNull(),
});

export const reservations = pgTable("reservations", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  storageKey: text().notNull(),
  uploadToken: text().notNull(),
  sizeBytes: whole().notNull(),
  expiresAt: whole().notNull(),
});

export const files = pgTable("files", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  storageKey: text().notNull(),
  name: text().notNull(),
  mime: text().notNull(),
  sizeBytes: whole().notNull(),
  sha256: text(),
  scannedWith: text(),
  facts: json().$type<FileFacts>(),
  createdAt: whole().notNull(),
  expiresAt: whole().notNull(),
});

export const pendingDeletions = pgTable("pending_deletions", {
  storageKey: text().primaryKey(),
  uploadToken: text(),
  removeAt: whole().notNull(),
  jobId: text(),
  claim: whole(),
});

export const jobs = pgTable("jobs", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  bulkId: text(),
  kind: text().$type<JobKind>().notNull(),
  family: text().$type<Family>().notNull(),
  steps: json().$type<Step[]>().notNull(),
  needs: json().$type<string[]>().notNull(),
  target: text(),
  outputName: text(),
  tag: text(),
  secrets: text(),
  secretKeys: json().$type<string[]>().notNull(),
  preserveMetadata: boolean().notNull(),
  priority: whole().notNull(),
  webhookUrl: text(),
  bulkWebhookUrl: text(),
  callback: json().$type<Callback>(),
  estimateMs: whole().notNull(),
  workClass: text().$type<WorkClass>().notNull(),
  runAt: whole().notNull(),
  status: text().$type<JobStatus>().notNull(),
  progress: whole().notNull(),
  attempts: whole().notNull(),
  claim: whole().notNull(),
  errorCode: text(),
  errorMessage: text(),
  warnings: json().$type<Warning[]>().notNull(),
  outageSince: whole(),
  queuedAt: whole().notNull(),
  startedAt: whole(),
  completedAt: whole(),
});

export const shares = pgTable("shares", {
  family: text().$type<Family>().notNull(),
  accountId: text().notNull(),
  usedMs: whole().notNull(),
  /** Between equal shares, the one that was opened first goes first. */
  firstJobId: text().notNull(),
  unfinished: whole().notNull(),
});

export const jobFiles = pgTable("job_files", {
  jobId: text().notNull(),
  role: text().$type<FileRole>().notNull(),
  position: whole().notNull(),
  fileId: text().notNull(),
  name: text().notNull(),
  mime: text().notNull(),
});

export const endingCounts = pgTable("ending_counts", {
  periodMs: whole().notNull(),
  startsAt: whole().notNull(),
  status: text().notNull(),
  errorCode: text().notNull(),
  count: whole().notNull(),
});

export const audit = pgTable("audit", {
  id: text().primaryKey(),
  at: whole().notNull(),
  event: text().notNull(),
  account: text(),
  details: json().$type<Record<string, unknown>>().notNull(),
  actor: text().notNull(),
});

export const weakNodes = pgTable("weak_nodes", {
  id: text().primaryKey(),
  name: text().notNull(),
  unscanned: text(),
  unsandboxed: text(),
  seenAt: whole().notNull(),
});

export const idempotencyRecords = pgTable("idempotency_records", {
  accountId: text().notNull(),
  name: text().notNull(),
  fingerprint: text().notNull(),
  reply: text().notNull(),
  expiresAt: whole().notNull(),
});

export const deliveries = pgTable("deliveries", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  subjectId: text().notNull(),
  url: text().notNull(),
  event: text().notNull(),
  payload: text().notNull(),
  callback: json().$type<Callback>(),
  status: text().$type<Delivery["status"]>().notNull(),
  attempts: json().$type<DeliveryAttempt[]>().notNull(),
  nextAt: whole(),
  createdAt: whole().notNull(),
  lane: text().notNull(),
});

export const passwords = pgTable("passwords", {
  accountId: text().primaryKey(),
  hash: text().notNull(),
});

export const identities = pgTable("identities", {
  accountId: text().primaryKey(),
  issuer: text().notNull(),
  subject: text().notNull(),
});

export const tickets = pgTable("tickets", {
  hash: text().primaryKey(),
  accountId: text().notNull(),
  kind: text().$type<Ticket["kind"]>().notNull(),
  expiresAt: whole().notNull(),
});

export const searchSegments = pgTable("search_segments", {
  id: text().primaryKey(),
  list: text().$type<"jobs" | "files">().notNull(),
  accountId: text().notNull(),
  oldestId: text().notNull(),
  newestId: text().notNull(),
  weight: whole().notNull(),
  termParts: whole().notNull(),
  isGroup: boolean().notNull(),
  groupId: text().notNull(),
  checkedAt: whole().notNull(),
});

export const searchParts = pgTable("search_parts", {
  segmentId: text().notNull(),
  part: whole().notNull(),
  content: text().notNull(),
});

export const searchBacklog = pgTable("search_backlog", {
  id: text().notNull(),
  list: text().$type<"jobs" | "files">().notNull(),
  accountId: text().notNull(),
});

export const batchItems = pgTable("batch_items", {
  accountId: text().notNull(),
  id: text().notNull(),
  fileId: text().notNull(),
  stage: text().$type<BatchItem["stage"]>().notNull(),
  round: whole().notNull(),
  settings: json().$type<ItemSettings>(),
  secrets: text(),
  secretKeys: json().$type<string[]>().notNull(),
  fault: json().$type<ItemFault>(),
  runAt: whole(),
  jobId: text(),
});

export const recipes = pgTable("recipes", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  name: text().notNull(),
  steps: json().$type<Step[]>().notNull(),
  secretKeys: json().$type<string[]>().notNull(),
  updatedAt: whole().notNull(),
});

import { integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";

// The columns that queries see in SQLite. ../postgres/schema.ts has the same ones, and gives the queries their types.
// The migrations in embedded/migrations/sqlite create them, with their indexes and constraints.

export const settings = sqliteTable("settings", {
  name: text().primaryKey(),
  value: text().notNull(),
});

export const counters = sqliteTable("counters", {
  name: text().primaryKey(),
  value: integer().notNull(),
});

export const accounts = sqliteTable("accounts", {
  id: text().primaryKey(),
  name: text().notNull(),
  tier: text().notNull(),
  disabled: integer({ mode: "boolean" }).notNull(),
  admin: integer({ mode: "boolean" }).notNull(),
  createdAt: integer().notNull(),
});

export const apiKeys = sqliteTable("api_keys", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  prefix: text().notNull(),
  hash: text().notNull(),
  scopes: text({ mode: "json" }).notNull(),
  requestsPerMinute: integer(),
  conversionsPerMinute: integer(),
  createdAt: integer().notNull(),
  lastUsedAt: integer(),
  revokedAt: integer(),
  label: text(),
});

export const rateBuckets = sqliteTable("rate_buckets", {
  id: text().primaryKey(),
  tokens: real().notNull(),
  at: integer().notNull(),
});

export const dailyCounts = sqliteTable("daily_counts", {
  accountId: text().primaryKey(),
  day: integer().notNull(),
  conversions: integer().notNull(),
});

export const reservations = sqliteTable("reservations", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  storageKey: text().notNull(),
  uploadToken: text().notNull(),
  sizeBytes: integer().notNull(),
  expiresAt: integer().notNull(),
});

export const files = sqliteTable("files", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  storageKey: text().notNull(),
  name: text().notNull(),
  mime: text().notNull(),
  sizeBytes: integer().notNull(),
  sha256: text(),
  scannedWith: text(),
  facts: text({ mode: "json" }),
  createdAt: integer().notNull(),
  expiresAt: integer().notNull(),
});

export const pendingDeletions = sqliteTable("pending_deletions", {
  storageKey: text().primaryKey(),
  uploadToken: text(),
  removeAt: integer().notNull(),
  jobId: text(),
  claim: integer(),
});

export const jobs = sqliteTable("jobs", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  bulkId: text(),
  kind: text().notNull(),
  family: text().notNull(),
  steps: text({ mode: "json" }).notNull(),
  needs: text({ mode: "json" }).notNull(),
  target: text(),
  outputName: text(),
  tag: text(),
  secrets: text(),
  secretKeys: text({ mode: "json" }).notNull(),
  preserveMetadata: integer({ mode: "boolean" }).notNull(),
  priority: integer().notNull(),
  webhookUrl: text(),
  bulkWebhookUrl: text(),
  callback: text({ mode: "json" }),
  estimateMs: integer().notNull(),
  workClass: text().notNull(),
  runAt: integer().notNull(),
  status: text().notNull(),
  progress: integer().notNull(),
  attempts: integer().notNull(),
  claim: integer().notNull(),
  errorCode: text(),
  errorMessage: text(),
  warnings: text({ mode: "json" }).notNull(),
  outageSince: integer(),
  queuedAt: integer().notNull(),
  startedAt: integer(),
  completedAt: integer(),
});

export const shares = sqliteTable("shares", {
  family: text().notNull(),
  accountId: text().notNull(),
  usedMs: integer().notNull(),
  firstJobId: text().notNull(),
  unfinished: integer().notNull(),
});

export const jobFiles = sqliteTable("job_files", {
  jobId: text().notNull(),
  role: text().notNull(),
  position: integer().notNull(),
  fileId: text().notNull(),
  name: text().notNull(),
  mime: text().notNull(),
});

export const endingCounts = sqliteTable("ending_counts", {
  periodMs: integer().notNull(),
  startsAt: integer().notNull(),
  status: text().notNull(),
  errorCode: text().notNull(),
  count: integer().notNull(),
});

export const audit = sqliteTable("audit", {
  id: text().primaryKey(),
  at: integer().notNull(),
  event: text().notNull(),
  account: text(),
  details: text({ mode: "json" }).notNull(),
  actor: text().notNull(),
});

export const weakNodes = sqliteTable("weak_nodes", {
  id: text().primaryKey(),
  name: text().notNull(),
  unscanned: text(),
  unsandboxed: text(),
  seenAt: integer().notNull(),
});

export const idempotencyRecords = sqliteTable("idempotency_records", {
  accountId: text().notNull(),
  name: text().notNull(),
  fingerprint: text().notNull(),
  reply: text().notNull(),
  expiresAt: integer().notNull(),
});

export const deliveries = sqliteTable("deliveries", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  subjectId: text().notNull(),
  url: text().notNull(),
  event: text().notNull(),
  payload: text().notNull(),
  callback: text({ mode: "json" }),
  status: text().notNull(),
  attempts: text({ mode: "json" }).notNull(),
  nextAt: integer(),
  createdAt: integer().notNull(),
  lane: text().notNull(),
});

export const passwords = sqliteTable("passwords", {
  accountId: text().primaryKey(),
  hash: text().notNull(),
});

export const identities = sqliteTable("identities", {
  accountId: text().primaryKey(),
  issuer: text().notNull(),
  subject: text().notNull(),
});

export const tickets = sqliteTable("tickets", {
  hash: text().primaryKey(),
  accountId: text().notNull(),
  kind: text().notNull(),
  expiresAt: integer().notNull(),
});

export const searchSegments = sqliteTable("search_segments", {
  id: text().primaryKey(),
  list: text().notNull(),
  accountId: text().notNull(),
  oldestId: text().notNull(),
  newestId: text().notNull(),
  weight: integer().notNull(),
  termParts: integer().notNull(),
  isGroup: integer({ mode: "boolean" }).notNull(),
  groupId: text().notNull(),
  checkedAt: integer().notNull(),
});

export const searchParts = sqliteTable("search_parts", {
  segmentId: text().notNull(),
  part: integer().notNull(),
  content: text().notNull(),
});

export const searchBacklog = sqliteTable("search_backlog", {
  id: text().notNull(),
  list: text().notNull(),
  accountId: text().notNull(),
});

export const batchItems = sqliteTable("batch_items", {
  accountId: text().notNull(),
  id: text().notNull(),
  fileId: text().notNull(),
  stage: text().notNull(),
  round: integer().notNull(),
  settings: text({ mode: "json" }),
  secrets: text(),
  secretKeys: text({ mode: "json" }).notNull(),
  fault: text({ mode: "json" }),
  runAt: integer(),
  jobId: text(),
});

export const recipes = sqliteTable("recipes", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  name: text().notNull(),
  steps: text({ mode: "json" }).notNull(),
  secretKeys: text({ mode: "json" }).notNull(),
  updatedAt: integer().notNull(),
});

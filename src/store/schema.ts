import { integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Ticket } from "../core/console-store";
import type { Family } from "../core/families";
import type { Facts, JobKind, JobStatus, Scope, Step, Warning } from "../core/records";
import type { Tier } from "../core/tiers";
import type { Delivery, DeliveryAttempt } from "../core/webhooks";

// The columns that queries see. The migrations in embedded/ create them, with their indexes and constraints.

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
  tier: text().$type<Tier>().notNull(),
  disabled: integer({ mode: "boolean" }).notNull(),
  admin: integer({ mode: "boolean" }).notNull(),
  createdAt: integer().notNull(),
});

export const apiKeys = sqliteTable("api_keys", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  prefix: text().notNull(),
  hash: text().notNull(),
  scopes: text({ mode: "json" }).$type<Scope[]>().notNull(),
  requestsPerMinute: integer(),
  conversionsPerMinute: integer(),
  createdAt: integer().notNull(),
  lastUsedAt: integer(),
  revokedAt: integer(),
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
  facts: text({ mode: "json" }).$type<Facts>(),
  createdAt: integer().notNull(),
  expiresAt: integer().notNull(),
});

export const pendingDeletions = sqliteTable("pending_deletions", {
  storageKey: text().primaryKey(),
  uploadToken: text(),
  removeAt: integer().notNull(),
});

export const jobs = sqliteTable("jobs", {
  id: text().primaryKey(),
  accountId: text().notNull(),
  bulkId: text(),
  kind: text().$type<JobKind>().notNull(),
  family: text().$type<Family>().notNull(),
  steps: text({ mode: "json" }).$type<Step[]>().notNull(),
  target: text(),
  outputName: text(),
  tag: text(),
  secrets: text(),
  secretKeys: text({ mode: "json" }).$type<string[]>().notNull(),
  preserveMetadata: integer({ mode: "boolean" }).notNull(),
  priority: integer().notNull(),
  webhookUrl: text(),
  bulkWebhookUrl: text(),
  turn: integer().notNull(),
  runAt: integer().notNull(),
  status: text().$type<JobStatus>().notNull(),
  progress: integer().notNull(),
  attempts: integer().notNull(),
  claim: integer().notNull(),
  errorCode: text(),
  errorMessage: text(),
  warnings: text({ mode: "json" }).$type<Warning[]>().notNull(),
  outageSince: integer(),
  queuedAt: integer().notNull(),
  startedAt: integer(),
  completedAt: integer(),
});

export const jobFiles = sqliteTable("job_files", {
  jobId: text().notNull(),
  role: text().$type<"input" | "asset" | "output">().notNull(),
  position: integer().notNull(),
  fileId: text().notNull(),
  name: text().notNull(),
  mime: text().notNull(),
});

export const audit = sqliteTable("audit", {
  id: text().primaryKey(),
  at: integer().notNull(),
  event: text().notNull(),
  account: text(),
  details: text({ mode: "json" }).$type<Record<string, unknown>>().notNull(),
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
  status: text().$type<Delivery["status"]>().notNull(),
  attempts: text({ mode: "json" }).$type<DeliveryAttempt[]>().notNull(),
  nextAt: integer(),
  createdAt: integer().notNull(),
});

export const passwords = sqliteTable("passwords", {
  accountId: text().primaryKey(),
  hash: text().notNull(),
});

export const tickets = sqliteTable("tickets", {
  hash: text().primaryKey(),
  accountId: text().notNull(),
  kind: text().$type<Ticket["kind"]>().notNull(),
  expiresAt: integer().notNull(),
});

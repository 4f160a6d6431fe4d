import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { AuditFilter } from "../src/core/audit";
import type { JobFilter, Store } from "../src/core/store";
import { HOUR_MS } from "../src/core/units";
import { DATABASE_FILE, openSqliteStore } from "../src/store/sqlite";
import { openConnection } from "../src/store/sqlite/connection";
import { embeddedPath } from "../src/system/platform";
import type { Bench } from "./conversions";
import { historyId, historySql } from "./history";
import { milliseconds, quantile } from "./measure";
import { enqueue, seed } from "./queue";

/** Makes the records that `historySql` copies, and returns their account. */
export async function seedHistory(store: Store): Promise<string> {
  const order = { ...(await seed(store)).order(), webhookUrl: "https://example.test/" };
  await enqueue(store, [order]);
  await store.jobs.cancel(order.id, Date.now());
  return order.accountId;
}

/** Does at once what the sweeps of the history's time would have done. */
export async function indexHistory(store: Store): Promise<void> {
  while (await store.retention.indexNames(0));
}

export type Question = (store: Store, accountId: string) => Promise<unknown>;

const limit = 51;

function jobsWith(filter: Partial<JobFilter>): Question {
  return (store, accountId) => store.jobs.list({ accountId, limit, kind: "conversion", ...filter });
}

function filesWith(filter: { mime?: string; name?: string }): Question {
  return (store, accountId) => store.files.list({ accountId, limit, now: Date.now(), ...filter });
}

function auditWith(filter: AuditFilter, before?: string): Question {
  return (store) => store.audit.page(filter, before, limit);
}

function statistics(hours: number): Question {
  const stepMs = (hours * HOUR_MS) / 24;
  return (store) => store.overview.endings((Math.floor(Date.now() / stepMs) - 23) * stepMs, stepMs);
}

/** What lists and the console ask of the store. None may cost more as the history grows. */
export const QUESTIONS: Record<string, Question> = {
  "a plain page": jobsWith({}),
  "a late page": jobsWith({ before: historyId(200) }),
  "a kind with no jobs": jobsWith({ kind: "transient" }),
  "a rare status": jobsWith({ status: "cancelled" }),
  "a common status": jobsWith({ status: "completed" }),
  "a rare family": jobsWith({ family: "video" }),
  "a rare target": jobsWith({ target: "mp4" }),
  "a common target": jobsWith({ target: "jpg" }),
  "a family and a target that never meet": jobsWith({ family: "image", target: "mp3" }),
  "a status and a family that never meet": jobsWith({ status: "failed", family: "audio" }),
  "a rare tag": jobsWith({ kind: "job", tag: "rare" }),
  "a common tag and a rare status": jobsWith({ kind: "job", tag: "nightly", status: "cancelled" }),
  "a bulk": jobsWith({ bulkId: historyId(0) }),
  "an input used once": jobsWith({ inputFileId: historyId(1) }),
  "an input used often": jobsWith({ inputFileId: historyId(5) }),
  "a rare name": jobsWith({ name: "sumé_100%" }),
  "a name that matches nothing": jobsWith({ name: "contract" }),
  "one letter that matches nothing": jobsWith({ name: "q" }),
  "two characters that match nothing": jobsWith({ name: "合同" }),
  "two rare characters": jobsWith({ name: "é_" }),
  "a rare name and a common status": jobsWith({ name: "sumé", status: "completed" }),
  "a common name": jobsWith({ name: "invoice" }),
  "a common name on a late page": jobsWith({ name: "invoice", before: historyId(200) }),
  "a name with many matches, all old": jobsWith({ name: "old-invoice" }),
  "one letter with many matches, all old": jobsWith({ name: "d" }),
  "two letters with many matches, all old": jobsWith({ name: "ld" }),
  "a common name and a rare status": jobsWith({ name: "png", status: "cancelled" }),
  "a common letter and a rare tag": jobsWith({ name: "g", kind: "job", tag: "rare" }),
  "a common name and an input used once": jobsWith({ name: "png", inputFileId: historyId(1) }),
  "a name and a family that never meet": jobsWith({ name: "even", family: "audio" }),
  "a name that only another account has": jobsWith({ name: "payslip" }),
  "a letter that only another account has": jobsWith({ name: "y" }),
  files: filesWith({}),
  "files of a name with many matches, all old": filesWith({ name: "old-invoice" }),
  "files of a common name and a rare type": filesWith({ name: "png", mime: "video/mp4" }),
  "files of a letter that matches nothing": filesWith({ name: "q" }),
  "files of a rare type": filesWith({ mime: "video/mp4" }),
  "files of a name that matches nothing": filesWith({ name: "contract" }),
  "failed deliveries": (store, accountId) => store.deliveries.list({ accountId, limit, status: "failed" }),
  "a job's deliveries": (store, accountId) => store.deliveries.list({ accountId, limit, subjectId: historyId(1) }),
  "the audit log": auditWith({}, historyId(200)),
  "the audit log's events": (store) => store.audit.events(),
  "an event that never happened": auditWith({ event: "none" }),
  "an account with no entries": auditWith({ account: "none" }),
  "an actor's late page": auditWith({ actor: "actor 1", until: 5000 }, historyId(200)),
  "an account and an actor": auditWith({ account: "account 1", actor: "none" }),
  "an event, an account and an actor": auditWith({ event: "event 1", account: "account 2", actor: "actor 3" }),
  "early entries": auditWith({ since: 100, until: 120 }),
  "the export of a few entries": (store) =>
    Array.fromAsync(store.audit.entries({ actor: "actor 1", since: 5900, until: 6000 })),
  "recent failures": (store) => store.overview.failures(20),
  "an account's queue": (store, accountId) => store.overview.unfinished(100, accountId),
  "the queue's load": (store) => store.jobs.load(),
  "the queue's jobs": (store) => store.overview.unfinished(100),
  "a day's statistics": statistics(24),
  "a month's statistics": statistics(720),
};

async function timeQuestions(dataDir: string, rows: number): Promise<number> {
  mkdirSync(dataDir);
  const migrations = embeddedPath("migrations/sqlite");
  const store = openSqliteStore({ dataDir, migrations, serving: true, log: console });
  const accountId = await seedHistory(store);
  const connection = openConnection(join(dataDir, DATABASE_FILE));
  connection.exec(`pragma cache_size = -200000; ${historySql(rows, Date.now())} pragma wal_checkpoint(truncate)`);
  connection.close();
  await indexHistory(store);
  let total = 0;
  for (const ask of Object.values(QUESTIONS)) {
    const times: number[] = [];
    for (let round = 0; round < 30; round++) times.push(await milliseconds(() => ask(store, accountId)));
    total += quantile(times, 0.5);
  }
  await store.close();
  return total / Object.keys(QUESTIONS).length;
}

export const listScaling: Bench = async (_, at) => {
  const long = await timeQuestions(at("long"), 1_000_000);
  const short = await timeQuestions(at("short"), 10_000);
  return [
    {
      work: "Mean filtered list or statistic with 1,000,000 records; with 10,000",
      ours: `${long.toFixed(2)} ms`,
      baseline: `${short.toFixed(2)} ms`,
      ratio: long / short,
      goal: { most: 1.5 },
    },
  ];
};

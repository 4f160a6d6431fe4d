import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../src/core/ids";
import type { Job, JobOrder } from "../src/core/records";
import type { Store } from "../src/core/store";
import { claimNext } from "../src/store/claims";
import type { Database } from "../src/store/database";
import { DATABASE_FILE, openSqliteStore } from "../src/store/sqlite";
import { openConnection } from "../src/store/sqlite/connection";
import { sqliteDatabase } from "../src/store/sqlite/database";
import { embeddedPath } from "../src/system/platform";
import type { Bench } from "./conversions";
import { milliseconds, quantile } from "./measure";

export type Subject = { store: Store; order(): JobOrder };

/** An account with one file, and a way to order conversions of it. */
export async function seed(store: Store): Promise<Subject> {
  const accountId = newId();
  const id = newId();
  const now = Date.now();
  const entry = { at: now, event: "bench", account: null, actor: "benchmark", details: {} };
  await store.accounts.create(
    { id: accountId, name: accountId, tier: "max", disabled: false, admin: false, createdAt: now },
    entry,
  );
  const shared = { id, accountId, storageKey: id, sizeBytes: 1, expiresAt: now + 1e9 };
  await store.uploads.reserve({ ...shared, uploadToken: "" });
  await store.uploads.accept({
    ...shared,
    name: "a.png",
    mime: "image/png",
    sha256: null,
    scannedWith: null,
    facts: null,
    createdAt: now,
  });
  const input = {
    accountId,
    inputs: [{ fileId: id, name: "a.png", mime: "image/png" }],
    assets: [],
    family: "image" as const,
  };
  const steps = [{ op: "convert", to: "jpg", preset: "web" }];
  const asked = {
    kind: "conversion" as const,
    steps,
    secrets: null,
    secretKeys: [],
    outputName: null,
    tag: null,
    preserveMetadata: false,
  };
  return {
    store,
    order: () => ({
      id: newId(),
      bulkId: null,
      webhookUrl: null,
      bulkWebhookUrl: null,
      priority: 1,
      estimateMs: 50,
      ...input,
      ...asked,
    }),
  };
}

export async function enqueue(store: Store, orders: JobOrder[]): Promise<void> {
  const unlimited = { rate: { bucketId: "", perMinute: 0 }, dailyLimit: 0, storedBytesLimit: 0, queueLimit: 1e9 };
  const refusal = await store.jobs.admit({
    accountId: orders[0]?.accountId ?? "",
    orders,
    cost: orders.length,
    now: Date.now(),
    ...unlimited,
  });
  if (refusal) throw new Error(`Refused: ${refusal.reason}`);
}

/** Copies one real row, under older ids. */
function addHistory(dataDir: string, rows: number): void {
  const connection = openConnection(join(dataDir, DATABASE_FILE));
  const names = (connection.pragma("table_info(jobs)") as { name: string }[]).map(({ name }) => name);
  const changed: Record<string, string> = {
    id: "printf('00000000-0000-7000-8000-%012x', n)",
    status: "'completed'",
    completed_at: "n",
  };
  connection.exec(`with recursive count(n) as (select 1 union all select n + 1 from count where n < ${rows})
    insert into jobs select ${names.map((name) => changed[name] ?? name)} from count, (select * from jobs limit 1)`);
  connection.exec(
    `insert into job_files select id, 'input', 0, id, 'a.png', 'image/png' from jobs where completed_at is not null`,
  );
  connection.pragma("wal_checkpoint(truncate)");
  connection.close();
}

type Opened = Subject & { database: Database };

async function open(dataDir: string, finished: number, queued: number): Promise<Opened> {
  mkdirSync(dataDir);
  const store = openSqliteStore({
    dataDir,
    migrations: embeddedPath("migrations/sqlite"),
    serving: true,
    log: console,
  });
  const subject = await seed(store);
  if (queued > 0) await enqueue(store, Array.from({ length: queued }, subject.order));
  if (finished > 0) addHistory(dataDir, finished);
  return { ...subject, database: sqliteDatabase(openConnection(join(dataDir, DATABASE_FILE))) };
}

const STEPS = ["Enqueue", "Claim", "Poll"] as const;

/** One job's trip, which leaves the queue as long as it was. */
async function trip({ store, order, database }: Opened): Promise<number[]> {
  const next = order();
  let job: Job | undefined;
  const enqueued = await milliseconds(() => enqueue(store, [next]));
  const claimed = await milliseconds(async () => {
    job = await database.writeWithoutFlush(({ db }) => claimNext(db, { family: "image", now: Date.now() }));
  });
  const polled = await milliseconds(() => store.jobs.get(next.id));
  if (!job || !(await store.attempts.fail(job, { code: "timeout", message: "" }, Date.now())))
    throw new Error("Nothing was claimed.");
  return [enqueued, claimed, polled];
}

export const queueScaling: Bench = async (_, at) => {
  const subjects = [await open(at("full"), 1_000_000, 10_000), await open(at("empty"), 0, 0)];
  const times: number[][][] = [[], []];
  for (let round = 0; round < 1000; round++) {
    for (const [index, subject] of subjects.entries()) times[index]?.push(await trip(subject));
  }
  for (const { store, database } of subjects) await Promise.all([store.close(), database.close()]);
  return STEPS.map((step, column) => {
    const [full = 0, empty = 0] = times.map(
      (rows) =>
        quantile(
          rows.map((row) => row[column] ?? 0),
          0.5,
        ) * 1000,
    );
    const work = `${step} with 1,000,000 finished and 10,000 queued; with none`;
    return {
      work,
      ours: `${full.toFixed()} µs`,
      baseline: `${empty.toFixed()} µs`,
      ratio: full / empty,
      goal: { most: 1.5 },
    };
  });
};

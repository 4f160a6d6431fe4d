import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import pg from "pg";
import { historyId, historySql } from "../../bench/history";
import { QUESTIONS, seedHistory } from "../../bench/lists";
import { DAY_MS, HOUR_MS } from "../../src/core/units";
import { indexNames } from "../../src/store/names/indexing";
import { openPostgresStore } from "../../src/store/postgres";
import { drizzleOn } from "../../src/store/postgres/pool";
import { sharedStores } from "../../src/store/shared-stores";
import { DATABASE_FILE, openSqliteStore } from "../../src/store/sqlite";
import { openConnection } from "../../src/store/sqlite/connection";
import { sqliteDatabase } from "../../src/store/sqlite/database";
import { embeddedPath } from "../../src/system/platform";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";
import { addFile, admit, orderOf } from "./contract";

const ROWS = 6000;

/** With segments this small, the history has as many of them as a third of a million jobs would. */
const SEGMENT_WEIGHT = 64;

/** Small segments are slow to make, so only jobs get them: the first sweep is at a time when every file has expired. */
async function indexHistory(database) {
  await indexNames(database, 2 ** 52, undefined, SEGMENT_WEIGHT);
  await database.writeWithoutFlush(async ({ db }) => await db.update(db.tables.searchSegments).set({ checkedAt: 0 }));
  await indexNames(database, 0);
}

const bytesRead = () => Number(/rchar: (\d+)/.exec(readFileSync("/proc/thread-self/io", "utf8"))[1]);

/** The cost of a question is the pages that a connection with an empty cache reads. */
async function sqliteHistory() {
  const dataDir = tempDir("lists");
  const settings = { dataDir, migrations: embeddedPath("migrations/sqlite"), serving: false, log: console };
  const store = openSqliteStore(settings);
  const accountId = await seedHistory(store);
  const connection = openConnection(join(dataDir, DATABASE_FILE));
  connection.exec(historySql(ROWS, Date.now()));
  const database = sqliteDatabase(connection);
  await indexHistory(database);
  return {
    store,
    accountId,
    allowed: { fixed: 75, perResult: 1.5 },
    database,
    rows: async (sql) => connection.prepare(sql).all(),
    async cost(ask) {
      const fresh = openSqliteStore(settings);
      await fresh.check();
      const before = bytesRead();
      await ask(fresh, accountId);
      const pages = Math.floor((bytesRead() - before) / 4096);
      await fresh.close();
      return pages;
    },
    close: () => database.close(),
  };
}

/** The cost of a question is the rows and index entries that PostgreSQL counts as read. */
async function postgresHistory() {
  const url = sharedPostgres().database();
  const migrations = embeddedPath("migrations/postgres");
  const store = await openPostgresStore({ url, migrations, leaseSeconds: 10, serving: true, log: console });
  const accountId = await seedHistory(store);
  const client = new pg.Client(url);
  await client.connect();
  await client.query(historySql(ROWS, Date.now()));
  await client.query("analyze");
  const db = drizzleOn(client);
  const database = {
    read: (work) => work(db),
    async writeWithoutFlush(work) {
      await client.query("begin");
      await work({ db });
      await client.query("commit");
    },
  };
  await client.query("set synchronous_commit = off");
  await indexHistory(database);
  await client.query("vacuum analyze");
  // On tables this small it would rightly prefer to read them whole. It still does where no index can serve.
  await client.query("set enable_seqscan = off");
  const rows = async (sql) => (await client.query(sql)).rows;
  const watched = sharedStores(database);
  const read = `select sum(pg_stat_get_xact_tuples_returned(oid))::int as count from pg_class
    where relnamespace = 'public'::regnamespace`;
  return {
    store,
    accountId,
    allowed: { fixed: 180, perResult: 13 },
    database,
    rows,
    async cost(ask) {
      await client.query("begin");
      const [before] = await rows(read);
      await ask(watched, accountId);
      const [after] = await rows(read);
      await client.query("commit");
      return after.count - before.count;
    },
    close: () => client.end(),
  };
}

const sometimes = (...values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, fc.constantFrom(...values));

/** Every name matches, and every file has expired by then. */
const UNNARROWED = { name: "png", now: Number.MAX_SAFE_INTEGER, limit: 1 };

const SHORT_NAMES = ["R", "sU", "é", "é_", "g", "ng", "g ", " ", "0%", "合同", '"'];

const NAMES = [
  ...SHORT_NAMES,
  "INVOICE",
  "old-",
  "even",
  "payslip",
  "voice-59",
  "é_1",
  "100%",
  "e_1",
  "%",
  "77",
  "q",
  "",
  "none",
  '"a" b',
  "ice\0x",
  "😀😀😀",
];

describe.each([
  ["SQLite", sqliteHistory],
  ["PostgreSQL", postgresHistory],
])("a long history in %s", (_, open) => {
  let history;
  let store;
  let accountId;
  beforeAll(async () => {
    history = await open();
    ({ store, accountId } = history);
  });
  afterAll(() => Promise.all([history.close(), store.close()]));

  // The fixed part is less than one look into each segment of the names' index would cost.
  test("a list or statistic reads a fixed amount, and a little for each result", async () => {
    const { fixed, perResult } = history.allowed;
    const tooCostly = [];
    for (const [question, ask] of Object.entries(QUESTIONS)) {
      let results;
      const cost = await history.cost(async (...args) => (results = await ask(...args)));
      const hours = question === "a month's statistics" ? 720 : 0;
      if (cost > fixed + hours + perResult * (results.length ?? 0)) tooCostly.push([question, cost]);
    }
    expect(tooCostly).toEqual([]);
    // This shows that the measure notices a search through everything.
    const everything = await history.cost((store) => store.files.list({ accountId, ...UNNARROWED }));
    expect(everything).toBeGreaterThan(5 * fixed);
  });

  test("a search that no index narrows lets other work run meanwhile", async () => {
    let turns = 0;
    let next = setImmediate(function count() {
      turns++;
      next = setImmediate(count);
    });
    await store.files.list({ accountId, ...UNNARROWED });
    clearImmediate(next);
    expect(turns).toBeGreaterThan(ROWS / 1000);
  });

  test("such a search stops when its client has gone", async () => {
    const abandoned = { accountId, ...UNNARROWED, hungUp: AbortSignal.abort() };
    const whole = await history.cost((store) => store.files.list({ accountId, ...UNNARROWED }));
    expect(await history.cost((store) => store.files.list(abandoned))).toBeLessThan(whole / 2);
  });

  async function compareWithReadingAll(cases) {
    const all = await history.rows(`
      select id, kind, status, family, target, tag, bulk_id as "bulkId", file_id as "inputFileId", name
      from jobs join job_files on job_id = id where account_id = '${accountId}' order by id desc`);
    for (const [filter, name, before, limit] of cases) {
      const expected = all.filter(
        (job) =>
          Object.entries(filter).every(([key, value]) => value === undefined || job[key] === value) &&
          job.name.toLowerCase().includes(name?.trim().toLowerCase() ?? "") &&
          job.id < (before ?? "z"),
      );
      const asked = { ...filter, name, before, limit, accountId };
      expect(await store.jobs.listIds(asked), JSON.stringify(asked)).toEqual(
        expected.slice(0, limit).map(({ id }) => id),
      );
    }
  }

  test("any filters give the page that reading every job gives", async () => {
    const exact = fc.record({
      kind: fc.constantFrom("conversion", "job", undefined),
      status: sometimes("completed", "failed", "cancelled", "queued"),
      family: sometimes("image", "audio", "video"),
      target: sometimes("jpg", "mp4", undefined),
      tag: sometimes("rare", "nightly", undefined),
      bulkId: sometimes(historyId(0), undefined),
      inputFileId: sometimes(historyId(5), historyId(7), undefined),
    });
    const cursors = sometimes(historyId(15), historyId(1500));
    const cases = fc.tuple(exact, sometimes(...NAMES), cursors, fc.constantFrom(1, 51));
    const everyName = NAMES.map((name) => [{ kind: "job" }, name, historyId(1500), 51]);
    await compareWithReadingAll([...everyName, ...(await fc.sample(cases, { seed: 18, numRuns: 30 }))]);
    expect(await store.jobs.listIds({ accountId: "another", name: "sumé", limit: 9 })).toEqual([]);
  });

  test("a name is found as soon as it is stored, and only until it is deleted", async () => {
    const file = await addFile(store, accountId, { name: "Fresh.png" });
    const order = orderOf(file);
    await admit(store, [order]);
    const filter = { accountId, name: "fresh", now: 0, limit: 9 };
    const found = async () => [await store.jobs.listIds(filter), (await store.files.list(filter)).map(({ id }) => id)];
    expect(await found()).toEqual([[order.id], [file.id]]);
    await store.files.remove(file.id, Date.now());
    await store.jobs.erase(order.id, Date.now());
    expect(await found()).toEqual([[], []]);
  });

  test("the kept counts are those of the jobs, also after some have ended and expired", async () => {
    const order = orderOf(await addFile(store, accountId));
    await admit(store, [order]);
    await store.jobs.cancel(order.id, Date.now());
    expect(await store.retention.expire(Date.now(), Date.now() - 89 * DAY_MS)).toBeGreaterThan(0);
    for (const stepMs of [HOUR_MS / 24, 7 * HOUR_MS]) {
      const counted = await history.rows(`
        select completed_at / ${stepMs} as step, status, error_code as "errorCode", count(*) as count
        from jobs where completed_at is not null group by 1, 2, 3`);
      const lines = (rows) => rows.map((row) => `${row.step} ${row.status} ${row.errorCode} ${row.count}`).sort();
      expect(lines(await store.overview.endings(0, stepMs))).toEqual(lines(counted));
    }
  });

  test("records that were deleted among others leave the index, and searches stay complete meanwhile", async () => {
    const among = `id between '${historyId(1200)}' and '${historyId(1499)}'`;
    await history.rows(`delete from jobs where ${among} and id not like '%0' returning id`);
    const ask = (store) => store.jobs.listIds({ accountId, name: "invoice", before: historyId(1450), limit: 20 });
    const expected = await ask(store);
    const costBefore = await history.cost(ask);

    // Only these segments are due for a check. They were last checked before the clock was set back.
    await history.rows(`update search_segments set checked_at = ${DAY_MS}
      where list = 'jobs' and ${among.replace("id", "newest_id")} returning id`);
    let isSwept = false;
    const sweeping = indexNames(history.database, 0, undefined, SEGMENT_WEIGHT).finally(() => (isSwept = true));
    while (!isSwept) {
      expect(await ask(store)).toEqual(expected);
      await Bun.sleep(5);
    }
    await sweeping;
    const traces = await history.rows(`select part from search_parts join search_segments on id = segment_id
      where list = 'jobs' and content like '%${historyId(1301)}%'`);
    expect(traces).toEqual([]);
    expect(await history.cost(ask)).toBeLessThan(costBefore);
    await compareWithReadingAll(["invoice", "voice-13"].map((name) => [{}, name, historyId(1600), 300]));
  });
});

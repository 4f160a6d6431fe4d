import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import pg from "pg";
import { newId } from "../../src/core/ids";
import { DAY_MS } from "../../src/core/units";
import { addNameTerms, foldName, soughtTerms } from "../../src/store/names/terms";
import { openPostgresStore } from "../../src/store/postgres";
import { DATABASE_FILE, openSqliteStore } from "../../src/store/sqlite";
import { openConnection } from "../../src/store/sqlite/connection";
import { embeddedPath } from "../../src/system/platform";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";
import { addFile, admit, orderOf } from "./contract";

/** The migrations from before names were indexed in segments. */
function earlierMigrations(dialect) {
  const all = embeddedPath(`migrations/${dialect}`);
  const folder = tempDir("migrations");
  for (const name of readdirSync(all).sort().slice(0, 9)) cpSync(join(all, name), join(folder, name));
  return folder;
}

function sqlite() {
  const dataDir = tempDir("names");
  return {
    open: (migrations) => openSqliteStore({ dataDir, migrations, serving: true, log: console }),
    async run(sql) {
      const connection = openConnection(join(dataDir, DATABASE_FILE));
      const statement = connection.prepare(sql);
      const rows = statement.reader ? statement.all() : statement.run();
      connection.close();
      return rows;
    },
  };
}

function postgres() {
  const url = sharedPostgres().database();
  return {
    open: (migrations) => openPostgresStore({ url, migrations, leaseSeconds: 10, serving: true, log: console }),
    async run(sql) {
      const client = new pg.Client(url);
      await client.connect();
      return (await client.query(sql).finally(() => client.end())).rows;
    },
  };
}

const accountId = "owner";
const OLD_NAMES = ["Übersicht.docx", "Café Müller.pdf".normalize("NFD"), "Ж采购合同😀X", "ΟΔΟΣ Straße.txt"];

/** What is typed, and which of the old names it finds. */
const SEARCHES = [
  ...["übersicht", "ÜBERSICHT".normalize("NFD"), " übersicht ", "üb", "docx\u00a0"].map((text) => [text, 0]),
  ...["café müller", "CAFÉ".normalize("NFD"), "é"].map((text) => [text, 1]),
  ...["ж", "Ж采", "合同", "购合同", "😀", "😀x"].map((text) => [text, 2]),
  ...["οδος", "οδοσ", "STRASSE"].map((text) => [text, 3]),
];

describe.each([
  ["sqlite", sqlite],
  ["postgres", postgres],
])("names in %s", (dialect, create) => {
  let store;
  let run;
  const jobsNamed = (name, more) => store.jobs.listIds({ accountId, name, limit: 9, ...more });
  const filesNamed = async (name) =>
    (await store.files.list({ accountId, name, now: 0, limit: 9 })).map(({ id }) => id);
  const count = async (table) => Number((await run(`select count(*) as count from ${table}`))[0].count);
  const index = () => store.retention.indexNames(Date.now());

  /** Stores ended jobs and their files, all in columns that the earlier schema has too. */
  async function addEnded(records) {
    const values = (row) => records.map(([id, name]) => `(${row(`'${id}'`, `'${name}'`)})`).join();
    await run(`insert into files (id, account_id, storage_key, name, mime, size_bytes, created_at, expires_at)
      values ${values((id, name) => `${id}, 'owner', ${id}, ${name}, 'image/png', 0, 1, ${Date.now() + DAY_MS}`)}`);
    await run(`insert into jobs (id, account_id, kind, family, steps, secret_keys, preserve_metadata, priority, run_at,
        status, progress, attempts, claim, warnings, queued_at, completed_at)
      values ${values((id) => `${id}, 'owner', 'job', 'image', '[]', '[]', false, 1, 0, 'completed', 100, 1, 1, '[]', 1, 2`)}`);
    await run(`insert into job_files values ${values((id, name) => `${id}, 'input', 0, ${id}, ${name}, 'image/png'`)}`);
  }
  const fillers = (length) => Array.from({ length }, () => [newId(), "filler"]);

  const old = OLD_NAMES.map((name) => [newId(), name]);
  const [[many]] = old;
  beforeAll(async () => {
    const database = create();
    ({ run } = database);
    await (await database.open(earlierMigrations(dialect))).close();
    await run("insert into accounts (id, name, tier, disabled, created_at) values ('owner', 'owner', 'max', false, 1)");
    await addEnded([...old, ...fillers(64)]);
    const entries = ["input", "output", "asset"].flatMap((role) =>
      Array.from({ length: 600 }, (_, n) => `('${many}', '${role}', ${n + 1}, 'gone', 'Ö-${role}-${n}.png', '')`),
    );
    await run(`insert into job_files values ${entries}`);
    store = await database.open(embeddedPath(`migrations/${dialect}`));
  });
  afterAll(() => store.close());

  test("what was stored before an upgrade is found however it is typed, before and after it is indexed", async () => {
    for (const backlog of [136, 0]) {
      expect(await count("search_backlog")).toBe(backlog);
      for (const [text, found] of SEARCHES) {
        expect([await jobsNamed(text), await filesNamed(text)], text).toEqual([[old[found][0]], [old[found][0]]]);
      }
      for (const text of ["ö-input-599", "ö-output-0.", "Ö-OUTPUT-599"]) expect(await jobsNamed(text)).toEqual([many]);
      // The last has only runs that the job has, but no name holds them all.
      for (const text of ["asset", "%", "a\0b", "\ud83d", "input-5999"]) expect(await jobsNamed(text)).toEqual([]);
      await index();
    }
  });

  test("a job that ends late keeps its place on the pages, also while segments are merged", async () => {
    const first = [newId(), "wanted"];
    const late = orderOf(await addFile(store, accountId, { name: "wanted.png" }));
    await admit(store, [late]);
    const second = [newId(), "wanted"];
    await addEnded([first, second, ...fillers(64)]);
    await index();
    await store.jobs.cancel(late.id, Date.now());
    const third = [newId(), "wanted"];
    await addEnded([third, ...fillers(64)]);
    await index();

    const expected = [third[0], second[0], late.id, first[0]];
    async function check() {
      expect(await jobsNamed("wanted")).toEqual(expected);
      for (const [n, before] of [undefined, ...expected].entries()) {
        expect(await jobsNamed("wanted", { before, limit: 1 })).toEqual(expected.slice(n, n + 1));
      }
      expect(await jobsNamed("wanted", { status: "cancelled" })).toEqual([late.id]);
    }
    await check();

    // Heavier segments stand in for thousands of records. Two sweeps at once are those of two nodes.
    await run("update search_segments set weight = 2000");
    await addEnded(fillers(64));
    let isMerged = false;
    const merging = Promise.all([index(), index()]).finally(() => (isMerged = true));
    while (!isMerged) await check().then(() => Bun.sleep(0));
    await merging;
    // Of each list's four segments, the oldest three make a full one.
    expect(await count("search_segments")).toBe(4);
    await check();
  });

  test("nothing from Gotenberg's port is indexed, and the index goes with its records", async () => {
    const leased = await addFile(store, accountId, { expiresAt: Date.now() + 60_000 });
    const transient = orderOf(leased, { kind: "transient" });
    await admit(store, [transient]);
    await store.jobs.cancel(transient.id, Date.now());
    await addEnded(fillers(64));
    await index();
    expect(await run("select id from search_backlog order by id")).toEqual([{ id: leased.id }, { id: transient.id }]);

    await run("delete from jobs");
    await run("delete from files");
    await index();
    for (const table of ["search_backlog", "search_segments", "search_parts"]) expect(await count(table)).toBe(0);
  });
});

test("a name has every term that is sought for a part of it, and folds alike in every Unicode form", async () => {
  const letters = fc.array(fc.constantFrom(..."aÜüßẞΣςİıé한合😀ﬁ. ", "\u0301"), { minLength: 1, maxLength: 12 });
  for (const [characters, start] of await fc.sample(fc.tuple(letters, fc.nat(11)), { seed: 19, numRuns: 300 })) {
    const name = characters.join("");
    expect(foldName(name.normalize("NFD"))).toBe(foldName(name.normalize("NFC")));
    const terms = new Set();
    addNameTerms(terms, name);
    const folded = [...foldName(name)];
    const part = folded.slice(start % folded.length).join("");
    expect(soughtTerms(part).filter((term) => !terms.has(term))).toEqual([]);
  }
});

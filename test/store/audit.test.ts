import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { AUDIT_CSV_HEADER, auditCsvLine } from "../../src/core/audit-export";
import { parseTimeBound } from "../../src/service/audit";
import { openPostgresStore } from "../../src/store/postgres";
import { DATABASE_FILE, openSqliteStore } from "../../src/store/sqlite";
import { openConnection } from "../../src/store/sqlite/connection";
import { embeddedPath } from "../../src/system/platform";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";
import { addFile, admit, orderOf } from "./contract";

const OLD_ENTRIES = [
  ["key.created", { by: "zoë", client: "::1" }, "zoë"],
  ["key.created", { key_prefix: "cvd_1" }, "not recorded"],
  ["password.set", {}, "maria"],
  ["file.quarantined", { name: '\0,"by":"eve"' }, "virus scanner"],
  ["backup.created", {}, "command line"],
];

/** The first nine migrations, in a folder of their own. */
async function migrationsBeforeActors(dialect) {
  const [from, to] = [embeddedPath(`migrations/${dialect}`), tempDir("migrations")];
  for (const name of readdirSync(from).sort().slice(0, 9))
    await Bun.write(join(to, name), readFileSync(join(from, name)));
  return to;
}

const OLD_ROWS = `insert into audit values ${OLD_ENTRIES.map(
  ([event, details], at) => `('${at}', ${at}, '${event}', 'maria', '${JSON.stringify(details)}')`,
)}`;

async function upgradedSqlite() {
  const dataDir = tempDir("audit");
  const open = (migrations) => openSqliteStore({ dataDir, migrations, serving: false, log: console });
  await open(await migrationsBeforeActors("sqlite")).close();
  openConnection(join(dataDir, DATABASE_FILE)).exec(OLD_ROWS).close();
  return open(embeddedPath("migrations/sqlite"));
}

async function upgradedPostgres() {
  const url = sharedPostgres().database();
  const open = (migrations) => openPostgresStore({ url, migrations, leaseSeconds: 10, serving: true, log: console });
  await (await open(await migrationsBeforeActors("postgres"))).close();
  sharedPostgres().query(url, OLD_ROWS);
  return open(embeddedPath("migrations/postgres"));
}

describe.each([
  ["SQLite", upgradedSqlite],
  ["PostgreSQL", upgradedPostgres],
])("in %s", (_, open) => {
  let store;
  beforeAll(async () => {
    store = await open();
  });
  afterAll(() => store.close());

  test("an old entry gets the actor that it proves, and no other", async () => {
    const entries = await Array.fromAsync(store.audit.entries());
    expect(entries.map(({ actor }) => actor)).toEqual(OLD_ENTRIES.map(([, , actor]) => actor));
    expect(await store.audit.events()).toEqual(["backup.created", "file.quarantined", "key.created", "password.set"]);
  });

  test("pages and the export hold exactly what passes the filters", async () => {
    const [name, time] = [fc.constantFrom("a", "b"), fc.integer({ min: 10, max: 16 })];
    const fields = { event: name, account: name, actor: name };
    for (const entry of await fc.sample(fc.record({ ...fields, at: time }), { numRuns: 30, seed: 1 }))
      await store.audit.add({ ...entry, details: {} });
    const all = await Array.fromAsync(store.audit.entries());
    const filters = fc.record({ ...fields, since: time, until: time }, { requiredKeys: [] });
    for (const filter of [{}, { until: 14 }, ...(await fc.sample(filters, { numRuns: 25, seed: 1 }))]) {
      const { since = 0, until = 99, ...exact } = filter;
      const isExact = (entry) => Object.entries(exact).every(([field, value]) => entry[field] === value);
      const expected = all.filter((entry) => isExact(entry) && entry.at >= since && entry.at < until);
      expect(await Array.fromAsync(store.audit.entries(filter))).toEqual(expected);
      const paged = [];
      for (let page = null; page?.length !== 0; paged.push(...page))
        page = await store.audit.page(filter, paged.at(-1)?.id, 3);
      expect(paged.reverse()).toMatchObject(expected);
    }
  });

  test("a long queue is cancelled whole, and a request that outlived the disabling queues nothing", async () => {
    const account = { id: Bun.randomUUIDv7(), name: "busy", tier: "max", disabled: false, admin: false, createdAt: 1 };
    const entry = { at: 99, event: "test", account: null, actor: "test", details: {} };
    await store.accounts.create(account, entry);
    const file = await addFile(store, account.id);
    await admit(
      store,
      Array.from({ length: 55 }, () => orderOf(file)),
    );
    await store.accounts.update(account.id, { disabled: true }, entry);
    expect(await store.jobs.cancelAllOf(account.id)).toBe(55);
    expect(await admit(store, [orderOf(file)])).toEqual({ reason: "disabled" });
    expect(await store.jobs.load()).toEqual([]);
  });

  test("a failure that has been erased, as those of Gotenberg's port are, is listed with its owner and code", async () => {
    const account = { id: Bun.randomUUIDv7(), name: "pdfs", tier: "max", disabled: false, admin: false, createdAt: 1 };
    const entry = { at: 99, event: "test", account: null, actor: "test", details: {} };
    await store.accounts.create(account, entry);
    const order = orderOf(await addFile(store, account.id));
    await admit(store, [order]);
    await store.attempts.quarantine(order, undefined, { code: "malware_detected", message: "A name" }, entry);
    await store.jobs.erase(order.id, 100);
    const job = { inputs: [], errorCode: "malware_detected", errorMessage: null };
    expect(await store.overview.failures(9)).toMatchObject([{ account: "pdfs", inputBytes: null, job }]);
  });
});

test("the CSV keeps its released columns, and starts no cell with a formula whatever the separator", () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@;,"\t\r\n a\\'), maxLength: 8 });
  const isInert = (name) => {
    const details = { name, unlisted: name };
    const line = auditCsvLine({ at: 0, event: "test", account: "maria", actor: "zoë", details });
    const [header, cells] = parse(AUDIT_CSV_HEADER + line);
    expect(header.slice(0, 4)).toEqual(["at", "event", "account", "details"]);
    expect(JSON.parse(cells[3])).toEqual(details);
    expect(cells[header.indexOf("name")].replaceAll("'", "")).toBe(name);
    for (const cell of [...cells, ...line.split(/[;\r\n]/)]) expect(cell).not.toMatch(/^"? *[=+\-@]/);
  };
  fc.assert(fc.property(text, isInert), { seed: 1, numRuns: 300 });
});

test("a time bound is read back as it was written, and a last day counts whole", () => {
  const dates = fc.date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => parseTimeBound("until", date.toISOString()) === date.getTime()),
    { seed: 1 },
  );
  expect(parseTimeBound("until", "2026-03-31")).toBe(Date.UTC(2026, 3, 1));
});

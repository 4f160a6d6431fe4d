import { describe, expect, test } from "bun:test";
import { openPostgresStore } from "../../src/store/postgres";
import { embeddedPath } from "../../src/system/platform";
import { sharedPostgres } from "../support/postgres";
import { storeContract } from "./contract";

const open = (url) =>
  openPostgresStore({
    url,
    migrations: embeddedPath("migrations/postgres"),
    leaseSeconds: 10,
    serving: true,
    log: console,
  });

let migrated;

/** Copying a migrated database is quicker than migrating one for each test. */
async function openEmpty() {
  if (!migrated) {
    migrated = sharedPostgres().database();
    await (await open(migrated)).close();
  }
  return open(sharedPostgres().database(migrated));
}

describe("the PostgreSQL store", () => storeContract(openEmpty));

test("nodes that start at once migrate once, and a newer schema is refused", async () => {
  const url = sharedPostgres().database();
  for (const store of await Promise.all([open(url), open(url), open(url)])) await store.close();
  sharedPostgres().query(url, "update schema_version set version = 9999");
  expect(await open(url).catch((error) => error.message)).toContain("newer convertd");
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/core/units";
import { openSqliteStore } from "../../src/store/sqlite";
import { embeddedPath } from "../../src/system/platform";
import { apiClient, order } from "../support/client";
import { tempDir } from "../support/folders";
import { runBinary, startService } from "../support/service";
import { attempt, SEVEN_ZIP, tool } from "../support/tools";
import { expectUpgraded, KEEP_RECORDS, releasedPath } from "./released";

test("a database is copied before it is migrated, and only then", async () => {
  const dataDir = tempDir("data");
  const migrations = tempDir("migrations");
  cpSync(embeddedPath("migrations/sqlite"), migrations, { recursive: true });
  const version = readdirSync(migrations).length;
  const open = () => openSqliteStore({ dataDir, migrations, serving: true, log: console });
  const copies = () => readdirSync(dataDir).filter((name) => name.includes("before"));
  const store = open();
  await store.settings.set("colour", "blue");
  await store.close();
  await open().close();
  expect(copies()).toEqual([]);

  writeFileSync(join(migrations, "9999-forget.sql"), "delete from settings");
  const migrated = open();
  expect(await migrated.settings.get("colour")).toBeUndefined();
  await migrated.close();
  expect(copies()).toEqual([`convertd.db.before-v${version + 1}`]);
  using copy = new Database(join(dataDir, copies()[0]));
  expect(copy.query("select value, user_version from settings, pragma_user_version").values()).toEqual([
    ["blue", version],
  ]);
});

// data-v1 stands for what operators have on their disks. Never make it again: add a folder for a later schema.
test("a data directory of schema 1 opens with everything in it", async () => {
  const known = JSON.parse(readFileSync(join(import.meta.dir, "data-v1.json"), "utf8"));
  const folder = tempDir("upgrade");
  cpSync(join(import.meta.dir, "data-v1"), join(folder, "data"), { recursive: true });
  await using service = await startService({ folder });
  const user = apiClient(service.url, known.key);

  expect(tool("unzip", "-p", await user.save(await user.status(known.completed)), "note.txt")).toBe(known.text);
  const locked = await user.save(await user.ended(known.queued));
  expect(tool(SEVEN_ZIP, "x", "-so", `-p${known.password}`, locked)).toBe(known.text);
  expect(attempt(SEVEN_ZIP, "t", "-pwrong", locked).code).not.toBe(0);
  const fresh = await user.convert(order({ id: known.file }, "tar", { preset: { id: "standard" } }));
  expect(tool("tar", "-xOf", await user.save(fresh))).toBe(known.text);
  expect(await service.cli("account", "list")).toContain(known.account);
  expect((await service.audit()).some(({ account }) => account === known.account)).toBe(true);
});

const UNPACK_BACKUP = {
  "a data directory of schema 3 opens with its queued conversions": (backup, dataDir) => {
    mkdirSync(dataDir);
    tool("tar", "-xf", backup, "-C", dataDir);
  },
  "a backup of schema 3 restores with its queued conversions": async (backup, dataDir) => {
    const restored = await runBinary(["restore", backup], { env: { CONVERTD_DATA_DIR: dataDir } });
    expect(restored).toMatchObject({ code: 0, err: "" });
  },
};

test.each(Object.entries(UNPACK_BACKUP))("%s", async (_, unpack) => {
  const folder = tempDir("upgrade");
  const backup = join(folder, "backup.tar");
  writeFileSync(backup, Bun.gunzipSync(readFileSync(releasedPath("backup.tar.gz"))));
  await unpack(backup, join(folder, "data"));
  {
    // An idempotency record lasts a day, and the fixture is older than that.
    using database = new Database(join(folder, "data/convertd.db"));
    const table = database
      .query("select name from sqlite_schema where name in ('receipts', 'idempotency_records')")
      .get();
    database.run(`update ${table.name} set expires_at = ${Date.now() + DAY_MS}`);
  }
  await using service = await startService({ folder, env: KEEP_RECORDS });
  await expectUpgraded(service, await Bun.file(releasedPath("backup.json")).json());
});

import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSqliteStore } from "../../src/store/sqlite";
import { embeddedPath } from "../../src/system/platform";
import { apiClient, order } from "../support/client";
import { tempDir } from "../support/folders";
import { startService } from "../support/service";
import { attempt, tool } from "../support/tools";

test("a database is copied before it is migrated, and only then", async () => {
  const [dataDir, migrations] = [tempDir("data"), tempDir("migrations")];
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
  expect(tool("7zz", "x", "-so", `-p${known.password}`, locked)).toBe(known.text);
  expect(attempt("7zz", "t", "-pwrong", locked).code).not.toBe(0);
  const fresh = await user.convert(order({ id: known.file }, "tar", { preset: { id: "standard" } }));
  expect(tool("tar", "-xOf", await user.save(fresh))).toBe(known.text);
  expect(await service.cli("account", "list")).toContain(known.account);
  expect((await service.audit()).some(({ account }) => account === known.account)).toBe(true);
});

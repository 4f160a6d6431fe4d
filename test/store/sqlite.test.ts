import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS } from "../../src/core/units";
import { sweep } from "../../src/service/retention";
import { createDiskStorage } from "../../src/storage/disk";
import { openSqliteStore } from "../../src/store/sqlite";
import { embeddedPath } from "../../src/system/platform";
import { tempDir } from "../support/folders";
import { admit, orderOf, ownedFile, storeContract } from "./contract";

const open = (dataDir = tempDir("store")) =>
  openSqliteStore({ dataDir, migrations: embeddedPath("migrations/sqlite"), serving: true, log: console });

describe("the SQLite store", () => storeContract(open));

test("a job that is running at three crashes fails, and what it staged is discarded", async () => {
  const dataDir = tempDir("store");
  let store = open(dataDir);
  const order = orderOf(await ownedFile(store));
  await admit(store, [order]);
  for (const crash of [1, 2, 3]) {
    const queue = await store.openQueue();
    const job = await new Promise((resolve) => queue.work("image", 1, async (job) => resolve(job)));
    expect(job.attempts).toBe(crash);
    await store.attempts.stage([`staged-${crash}`], Date.now());
    await queue.stop();
    await store.close();
    store = open(dataDir);
  }
  await store.openQueue();
  expect((await store.jobs.get(order.id)).job).toMatchObject({
    status: "failed",
    errorCode: "engine_failed",
  });
  expect(await store.retention.dueDeletions(Date.now())).toHaveLength(3);
  await store.close();
});

test("the sweep removes an expired file's bytes, and no others", async () => {
  const store = open();
  const folder = tempDir("sweep");
  const storage = createDiskStorage({ root: join(folder, "storage"), secret: new Uint8Array(32) });
  const expired = await ownedFile(store);
  const kept = await ownedFile(store, { expiresAt: Date.now() + 9 * DAY_MS });
  for (const { storageKey } of [expired, kept]) {
    writeFileSync(join(folder, "a"), "bytes");
    await storage.put(storageKey, join(folder, "a"), "text/plain");
  }
  await sweep({ store, storage, policy: { limits: { record_days: 90 } }, log: console }, Date.now() + 2 * DAY_MS);
  expect(
    await storage
      .open(expired.storageKey, 5)
      .read(0, 5)
      .catch((error) => error.code),
  ).toBe("not_found");
  expect(await storage.open(kept.storageKey, 5).read(0, 5)).toHaveLength(5);
  expect(await store.retention.dueDeletions(Date.now())).toEqual([]);
  await store.close();
});

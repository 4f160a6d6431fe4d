import { expect, test } from "bun:test";
import { join } from "node:path";
import { openPostgresStore } from "../../src/store/postgres";
import { importRecords } from "../../src/store/postgres/import";
import { DATABASE_FILE, openSqliteStore } from "../../src/store/sqlite";
import { openConnection } from "../../src/store/sqlite/connection";
import { embeddedPath } from "../../src/system/platform";
import { addFile, admit, fileOf, jobOf, ownedFile } from "../store/contract";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";

async function completeNextJob(store) {
  const queue = await store.openQueue();
  const claimed = Promise.withResolvers();
  await queue.work("image", 1, async (job) => {
    const outputs = Array.from({ length: 600 }, () => fileOf(job.accountId));
    const storageKeys = outputs.map(({ storageKey }) => storageKey);
    await store.attempts.stage(storageKeys, Date.now());
    await store.attempts.complete(job, outputs, []);
    claimed.resolve(job);
  });
  return claimed.promise.finally(queue.stop);
}

test("jobs of many files move from SQLite to PostgreSQL, and a waiting one runs there", async () => {
  await using parts = new AsyncDisposableStack();
  const closeLater = (part) => parts.adopt(part, () => part.close());
  const dataDir = tempDir("store");
  const common = { serving: true, log: console };
  const single = closeLater(openSqliteStore({ ...common, dataDir, migrations: embeddedPath("migrations/sqlite") }));
  const input = await ownedFile(single);
  const asset = await addFile(single, input.accountId, { name: "img/logo.png", facts: { sheets: ["a\0b"] } });
  const ended = jobOf([input, input], [asset], { tag: "first", preserveMetadata: true });
  const waiting = jobOf([asset, input], [asset], { outputName: "second" });
  await admit(single, [ended]);
  await completeNextJob(single);
  await admit(single, [waiting]);

  const url = sharedPostgres().database();
  const migrations = embeddedPath("migrations/postgres");
  const cluster = closeLater(await openPostgresStore({ ...common, url, migrations, leaseSeconds: 10 }));
  const source = openConnection(join(dataDir, DATABASE_FILE));
  parts.defer(() => void source.close());
  expect(await importRecords(cluster, source)).toMatchObject({ jobs: 2, job_files: 606, files: 602 });
  for (const { id } of [ended, waiting]) expect(await cluster.jobs.get(id)).toEqual(await single.jobs.get(id));
  expect(await cluster.files.get(asset.id)).toEqual(asset);
  expect(await completeNextJob(cluster)).toMatchObject(waiting);
});

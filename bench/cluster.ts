// bun bench/cluster.ts URL measures the jobs a second that the queue alone sustains, in an empty PostgreSQL database.
import { newId } from "../src/core/ids";
import type { Job } from "../src/core/records";
import type { Store } from "../src/core/store";
import { openPostgresStore } from "../src/store/postgres";
import { embeddedPath } from "../src/system/platform";
import { milliseconds } from "./measure";
import { enqueue, seed } from "./queue";

const JOBS = 3000;
const BULK = 100;
const SLOTS = 4;

/** Every write of a real job, with no engine and no storage between them. */
async function finish({ attempts }: Store, job: Job): Promise<void> {
  const id = newId();
  const now = Date.now();
  await attempts.stage([id], now);
  const file = { id, accountId: job.accountId, storageKey: id, name: "a.jpg", mime: "image/jpeg", sizeBytes: 1 };
  await attempts.complete(
    job,
    [{ ...file, sha256: null, scannedWith: null, facts: null, createdAt: now, expiresAt: now + 1e9 }],
    [],
  );
}

const settings = {
  url: process.argv[2] ?? "",
  migrations: embeddedPath("migrations/postgres"),
  leaseSeconds: 30,
  serving: true,
  log: console,
};
const api = await openPostgresStore(settings);
const workers = [await openPostgresStore(settings), await openPostgresStore(settings)];
const { order } = await seed(api);
const allEnded = Promise.withResolvers<void>();
let ended = 0;
api.jobs.onEnded(() => ++ended === JOBS && allEnded.resolve());

const queues = await Promise.all(
  workers.map(async (store) => {
    const queue = await store.openQueue();
    await queue.work("image", SLOTS, (job) => finish(store, job));
    return queue;
  }),
);
const time = await milliseconds(async () => {
  for (let sent = 0; sent < JOBS; sent += BULK) await enqueue(api, Array.from({ length: BULK }, order));
  await allEnded.promise;
});
console.log(`${JOBS} jobs queued, claimed and completed: ${((JOBS / time) * 1000).toFixed()} a second`);
for (const queue of queues) await queue.stop();
for (const store of [api, ...workers]) await store.close();

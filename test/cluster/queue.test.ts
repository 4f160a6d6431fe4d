import { expect, test } from "bun:test";
import { openPostgresStore } from "../../src/store/postgres";
import { embeddedPath } from "../../src/system/platform";
import { admit, orderOf, ownedFile } from "../store/contract";
import { sharedPostgres } from "../support/postgres";

test("a job whose end was never recorded runs again, and can fail with a NUL in its message", async () => {
  await using parts = new AsyncDisposableStack();
  const url = sharedPostgres().database();
  const migrations = embeddedPath("migrations/postgres");
  const opened = await openPostgresStore({ url, migrations, leaseSeconds: 10, serving: true, log: console });
  const store = parts.adopt(opened, (store) => store.close());
  const queue = parts.adopt(await store.openQueue(), (queue) => queue.stop());
  const order = orderOf(await ownedFile(store));
  await admit(store, [order]);

  const failed = Promise.withResolvers();
  await queue.work("image", 1, async (job) => {
    if (job.attempts > 1)
      failed.resolve(store.attempts.fail(job, { code: "engine_failed", message: "a\0b" }, Date.now()));
  });
  await failed.promise;
  const { job } = await store.jobs.get(order.id);
  expect(job).toMatchObject({ status: "failed", attempts: 2, errorMessage: "a\uFFFDb" });
});

import { expect, test } from "bun:test";
import { admit, orderOf, ownedFile } from "../store/contract";
import { sharedPostgres } from "../support/postgres";
import { until } from "../support/tools";
import { openNodeStore } from "./nodes";

test("a job waits for a worker that has all its engines, and holds up none behind it", async () => {
  await using parts = new AsyncDisposableStack();
  const store = await openNodeStore(parts, sharedPostgres().database());
  const file = await ownedFile(store);
  const needs = { hebrew: ["qpdf", "tesseract:heb"], office: ["writer"], pdf: ["qpdf"], plain: [] };
  const orders = Object.entries(needs).map(([tag, needs]) => orderOf(file, { tag, needs }));
  await admit(store, orders);

  async function takenBy(installed, count) {
    const taken = [];
    const queue = await store.openQueue({ image: installed });
    await queue.work("image", 1, async (job) => {
      await store.attempts.complete(job, [], []);
      taken.push(job.tag);
    });
    await until(() => taken.length >= count, "the jobs");
    expect((await store.clusterWorkers()).live).toEqual([{ image: installed }]);
    await queue.stop();
    return taken;
  }

  expect(await takenBy(["qpdf", "tesseract:eng"], 2)).toEqual(["pdf", "plain"]);
  expect((await store.jobs.get(orders[0].id)).job).toMatchObject({ status: "queued", attempts: 0 });
  expect(await takenBy(["writer", "tesseract:heb"], 1)).toEqual(["office"]);
  expect(await takenBy(["qpdf", "tesseract:heb"], 1)).toEqual(["hebrew"]);
  expect((await store.clusterWorkers()).gone).toHaveLength(3);
});

import { expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { createWarmPool } from "../../src/system/warm-pool";
import { atEnd, tempDir } from "../support/folders";

const pool = createWarmPool({
  name: "cat",
  launcher: limitedTo(await openSandbox("auto", []), { memoryMb: 256, fileSizeMb: 1 }),
  scratch: await openScratch(join(tempDir("pool"), "scratch")),
  jobsPerWorker: 100,
  idleSeconds: 600,
  launch: () => ({ command: ["cat"] }),
});
atEnd(() => pool.close());

const { signal } = new AbortController();

function leaveBehind(tidy) {
  return pool.use(signal, async (worker, afterwards) => {
    writeFileSync(join(worker.outbox, "left"), "");
    afterwards(tidy);
    return worker;
  });
}

test("a result does not wait for the tidying, and the next job does", async () => {
  const tidied = Promise.withResolvers();
  const first = await leaveBehind(() => tidied.promise);
  const next = pool.use(signal, async (worker) => [worker.home, readdirSync(worker.outbox)]);
  setImmediate(tidied.resolve);
  expect(await next).toEqual([first.home, []]);
});

test("a worker that cannot be tidied gets no other job", async () => {
  const first = await leaveBehind(() => Promise.reject(new Error("Stuck")));
  expect(await pool.use(signal, async (worker) => worker.home)).not.toBe(first.home);
});

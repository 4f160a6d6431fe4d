import { expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withPriority } from "../../src/system/priority";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { createWarmPool } from "../../src/system/warm-pool";
import { atEnd, tempDir } from "../support/folders";

const spec = {
  name: "cat",
  launcher: limitedTo(await openSandbox("auto", []), { memoryMb: 256, fileSizeMb: 1 }),
  scratch: await openScratch(join(tempDir("pool"), "scratch")),
  jobsPerWorker: 100,
  idleSeconds: 600,
  launch: () => ({ command: ["cat"] }),
};
const pool = createWarmPool(spec);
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

test("while long jobs hold every worker, a spare is kept warm, up to a limit", async () => {
  const spares = [];
  const warmUp = async (worker) => spares.push(worker.home);
  const withSpare = createWarmPool({ ...spec, spare: { maxWorkers: 3, warmUp } });
  atEnd(() => withSpare.close());
  const during = (workClass, work) => withPriority(workClass, () => withSpare.use(signal, work));

  await during("long", async () => {
    expect(spares).toEqual([await during("quick", async (worker) => worker.home)]);
    // The second long job starts a worker of its own. The third finds no room for that, and takes the spare.
    await during("long", () => during("long", async (worker) => expect(spares).toEqual([worker.home])));
  });
});

test("a long job leaves the last warm worker to quick jobs", async () => {
  const spares = [];
  const withSpare = createWarmPool({
    ...spec,
    spare: { maxWorkers: 2, warmUp: async (worker) => spares.push(worker) },
  });
  atEnd(() => withSpare.close());
  const during = (workClass, work) => withPriority(workClass, () => withSpare.use(signal, work));

  const warm = await during("quick", async (worker) => worker.home);
  await during("long", async (worker) => {
    expect(worker.home).not.toBe(warm);
    expect(await during("quick", async ({ home }) => home)).toBe(warm);
  });
  expect(spares).toBeEmpty();
});

test("a job that only looked quick brings a spare, which its account's next job leaves to others", async () => {
  const spare = Promise.withResolvers();
  const warmUp = async (worker) => spare.resolve(worker.home);
  const withSpare = createWarmPool({ ...spec, spare: { maxWorkers: 3, warmUp } });
  atEnd(() => withSpare.close());
  const as = (account, work) => withPriority("quick", () => withSpare.use(signal, work), account);

  await as("busy", async () => {});
  await as("busy", async () => {
    const home = await spare.promise;
    await as("busy", async (worker) => {
      expect(worker.home).not.toBe(home);
      expect(await as("other", async (worker) => worker.home)).toBe(home);
    });
  });
});

test("where two accounts run jobs, a spare is warm before any job turns out long", async () => {
  const spares = [];
  const withSpare = createWarmPool({
    ...spec,
    spare: { maxWorkers: 4, warmUp: async (worker) => spares.push(worker) },
  });
  atEnd(() => withSpare.close());
  for (const account of ["one", "two", "one", "two"]) {
    await withPriority("quick", () => withSpare.use(signal, async () => {}), account);
  }
  expect(spares).toHaveLength(1);
});

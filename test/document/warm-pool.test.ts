import { expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withPriority } from "../../src/system/priority";
import { limitedTo, openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { createWarmPool } from "../../src/system/warm-pool";
import { atEnd, tempDir } from "../support/folders";
import { isRunning } from "../support/service";
import { until } from "../support/tools";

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

/** A pool that notes each process that it starts. */
function watchedPool(changes) {
  const started = [];
  function start(launch) {
    started.push(spec.launcher.start(launch));
    return started.at(-1);
  }
  const watched = createWarmPool({ ...spec, launcher: { ...spec.launcher, start }, ...changes });
  atEnd(() => watched.close());
  return { ...watched, started };
}

test("any number of hints start one worker, which the job gets", async () => {
  const { warm, use, started } = watchedPool();
  for (let hint = 0; hint < 50; hint++) warm();
  await use(signal, async () => warm());
  expect(started).toHaveLength(1);
});

test("one kept worker outlasts a pause, and is replaced after a crash or its last job, until the pool closes", async () => {
  const { keepWarm, warm, use, close, started } = watchedPool({ idleSeconds: 0.02, jobsPerWorker: 2 });
  keepWarm();
  await use(signal, () => use(signal, async () => {}));
  await Promise.race(started.map(({ exited }) => exited));
  await Bun.sleep(100);
  expect(started.filter(({ pid }) => isRunning(pid))).toHaveLength(1);
  expect(started).toHaveLength(2);

  await use(signal, async () => {});
  await until(() => started.length === 3, "a worker after the last job");
  started[2].kill();
  await until(() => started.length === 4, "a worker after the crash");

  await close();
  warm();
  await Bun.sleep(250);
  expect(started.filter(({ pid }) => isRunning(pid))).toBeEmpty();
});

test("a job that waits for a worker to warm up can be cancelled", async () => {
  const warmUp = (worker) => worker.call("never answered");
  const { warm, use } = watchedPool({ spare: { maxWorkers: 0, warmUp } });
  warm();
  const cancel = new AbortController();
  const waiting = use(cancel.signal, async () => {});
  cancel.abort(new Error("Cancelled"));
  await expect(waiting).rejects.toThrow("Cancelled");
}, 20_000);

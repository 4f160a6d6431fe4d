import { afterAll, afterEach, beforeAll, describe, expect, test } from "bun:test";
import { HOUR_MS, MINUTE_MS } from "../../src/core/units";
import { openPostgresStore } from "../../src/store/postgres";
import { openSqliteStore } from "../../src/store/sqlite";
import { embeddedPath } from "../../src/system/platform";
import { tempDir } from "../support/folders";
import { sharedPostgres } from "../support/postgres";
import { until } from "../support/tools";
import { admit, orderOf, ownedFile } from "./contract";

const QUICK = { estimateMs: 2000 };
const LONG = { estimateMs: 9000 };
const FREE = { priority: 5 };
const ROOM = { slots: 2, limitMs: MINUTE_MS };

function scheduling(open) {
  let store;
  let a;
  let b;
  let c;
  beforeAll(async () => {
    store = await open();
    [a, b, c] = [await ownedFile(store), await ownedFile(store), await ownedFile(store)];
  });
  afterAll(() => store.close());

  let ids = [];
  let stop;
  afterEach(async () => {
    for (const id of ids.toReversed()) await store.jobs.cancel(id, 1);
    ids = [];
    await stop();
  });

  async function send(file, tags, more, now = Date.now()) {
    const orders = tags.split(" ").map((tag) => orderOf(file, { tag, ...more }));
    ids.push(...orders.map(({ id }) => id));
    await admit(store, orders, { now });
  }

  /** Each job runs until the test finishes it. One that is evicted is released, as a worker does. */
  async function work(slots, room) {
    const queue = await store.openQueue();
    const started = [];
    const running = new Map();
    async function handler(job, { evicted }) {
      started.push(job.tag);
      const { promise, resolve } = Promise.withResolvers();
      running.set(job.tag, resolve);
      evicted.addEventListener("abort", resolve);
      await promise;
      running.delete(job.tag);
      if (evicted.aborted) await store.attempts.release(job, { runAt: 0, counts: false, outageSince: null });
      else await store.attempts.complete(job, [], []);
    }
    await queue.work("image", slots, handler, room);
    stop = () => {
      const stopped = queue.stop();
      for (const finish of running.values()) finish();
      return stopped;
    };
    const starts = (count) => until(() => started.length >= count, `start ${count}`).then(() => started.join(" "));
    const finish = (tag) => running.get(tag)();
    /** Finishes each job as it starts. */
    async function drain(count) {
      for (let done = 1; done < count; done++) {
        await starts(done);
        finish(started.at(-1));
      }
      await starts(count);
      return started.join(" ");
    }
    return { starts, finish, drain, running: () => [...running.keys()].join(" ") };
  }

  test("accounts share a slot by cost, not by the number of jobs", async () => {
    await send(a, "a1 a2", LONG);
    await send(b, "b1 b2 b3 b4", { estimateMs: 3500 });
    expect(await (await work(1)).drain(6)).toBe("a1 b1 b2 b3 a2 b4");
  });

  test("the time that a job takes beyond its estimate is charged", async () => {
    await send(b, "b1 b2", { estimateMs: 50 });
    const { starts, finish } = await work(1);
    await starts(1);
    await send(a, "a1", LONG);
    // The accounts are level, and by the estimates alone the one that came first would go on.
    await Bun.sleep(100);
    finish("b1");
    expect(await starts(2)).toBe("b1 a1");
  });

  test("a low priority waits its turn, but only for a minute", async () => {
    await send(b, "new", { ...LONG, ...FREE });
    await send(a, "a1 a2 a3", LONG);
    await send(c, "old", { ...LONG, ...FREE }, Date.now() - MINUTE_MS);
    expect(await (await work(1)).drain(5)).toBe("a1 old a2 a3 new");
  });

  test("a clock that is set back delays neither a retry nor a low priority", async () => {
    const before = Date.now() + HOUR_MS;
    await send(c, "retry", LONG);
    const queue = await store.openQueue();
    const putOff = Promise.withResolvers();
    await queue.work("image", 1, async (job) => {
      putOff.resolve();
      await store.attempts.release(job, { runAt: before, counts: false, outageSince: null });
    });
    await putOff.promise;
    await queue.stop();
    await send(b, "free", { ...LONG, ...FREE }, before);
    await send(a, "a1 a2", LONG);
    const order = (await (await work(1)).drain(4)).split(" ");
    expect(order).toContain("retry");
    expect(order.indexOf("free")).toBeLessThan(order.indexOf("a2"));
  });

  test("an account that was passed over saves up no time for later", async () => {
    await send(b, "free", { ...LONG, ...FREE });
    await send(a, "a1 a2 a3 a4", LONG);
    const { starts, finish, drain } = await work(1);
    await drain(3);
    await send(c, "c1 c2", LONG);
    for (const [index, tag] of ["a3", "c1"].entries()) {
      finish(tag);
      await starts(4 + index);
    }
    expect(await starts(5)).toBe("a1 a2 a3 c1 a4");
  });

  test("quick jobs pass long ones, and a paid account's flood leaves room for a free one", async () => {
    await send(a, "long1 long2", LONG);
    await send(a, "a1 a2 a3", QUICK);
    await send(c, "long3", LONG);
    const { starts, finish, running } = await work(1, ROOM);
    expect(await starts(2)).toBe("long1 a1");
    await send(b, "b1", { ...QUICK, ...FREE });
    expect(await starts(3)).toBe("long1 a1 b1");
    finish("b1");
    finish("a1");
    await starts(4);
    expect(running()).toBe("long1 a2");
  });

  test("an account whose quick jobs fill the slots does not take the room too", async () => {
    await send(a, "a1 a2 a3", QUICK);
    const { starts } = await work(2, { ...ROOM, slots: 1 });
    await starts(2);
    await send(b, "b1", QUICK);
    expect(await starts(3)).toBe("a1 a2 b1");
  });

  test("a job that overruns counts as long, and gives up the room once another account needs it", async () => {
    await send(a, "a1 a2", QUICK);
    const { starts, finish, running } = await work(1, { slots: 1, limitMs: 20 });
    expect(await starts(2)).toBe("a1 a2");
    await send(b, "b1", QUICK);
    expect(await starts(3)).toBe("a1 a2 b1");
    expect(running()).toBe("a1 b1");
    expect((await store.jobs.get(ids[1])).job).toMatchObject({ status: "queued", workClass: "long", attempts: 0 });
    finish("b1");
    finish("a1");
    expect(await starts(4)).toBe("a1 a2 b1 a2");
  });
}

const common = { serving: true, log: console };

describe("in SQLite", () =>
  scheduling(() =>
    openSqliteStore({ ...common, dataDir: tempDir("store"), migrations: embeddedPath("migrations/sqlite") }),
  ));

describe("in PostgreSQL", () =>
  scheduling(() => {
    const url = sharedPostgres().database();
    return openPostgresStore({ ...common, url, migrations: embeddedPath("migrations/postgres"), leaseSeconds: 10 });
  }));

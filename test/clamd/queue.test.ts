import { Database } from "bun:sqlite";
import { expect, setSystemTime, test } from "bun:test";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import * as fc from "fast-check";
import { createFairQueue } from "../../src/core/fair-queue";
import { createScanner } from "../../src/inspect/clamd";
import { withinLimits } from "../../src/worker/limits";
import { sharedClamd, startClamd } from "../support/clamd";
import { formOf } from "../support/client";
import { tempDir } from "../support/folders";
import { startService } from "../support/service";
import { until } from "../support/tools";

const scannerAt = (settings) =>
  createScanner({
    mode: "auto",
    address: "",
    timeoutSeconds: 60,
    rememberAnswered: async () => {},
    log: console,
    ...settings,
  });

/** A file whose bytes come only once `pause` has resolved. */
function slowFile(size, pause = async () => {}) {
  async function* stream() {
    await pause();
    yield Buffer.alloc(size, "a");
  }
  return { size, stream };
}

test("a burst waits for a clamd whose socket other programs have filled", async () => {
  const clamd = await startClamd({ limits: { MaxConnectionQueueLength: 2 } });
  clamd.pause();
  const others = [];
  for (let code; code !== "EAGAIN"; ) {
    const other = connect(clamd.socket);
    others.push(other);
    code = await new Promise((done) => other.on("connect", done).on("error", (error) => done(error.code)));
  }
  // This scanner has never met clamd, and so would pass files unscanned if it took it for absent.
  const { scan } = scannerAt({ defaultAddress: clamd.socket });
  const verdicts = Promise.all(Array.from({ length: 200 }, () => scan(slowFile(10))));
  await Bun.sleep(50);
  for (const other of others) other.destroy();
  clamd.resume();
  expect(new Set((await verdicts).map(({ kind }) => kind))).toEqual(new Set(["clean"]));
  await clamd.stop();
});

test("several accounts' huge files leave room for small ones, their own too", async () => {
  const { scan } = scannerAt({ address: (await sharedClamd()).socket });
  const stop = new AbortController();
  const stalled = Promise.withResolvers();
  const huge = ["a", "b", "c"].flatMap((accountId) =>
    Array.from({ length: 20 }, () =>
      scan(
        slowFile(5_000_000, () => stalled.promise),
        stop.signal,
        { accountId, leave: stop.signal },
      ),
    ),
  );
  const ended = Promise.allSettled(huge);
  for (const accountId of ["other", "a"])
    expect((await scan(slowFile(10), undefined, { accountId })).kind).toBe("clean");
  stop.abort();
  stalled.resolve();
  await ended;
});

test("an account's burst holds up no other's upload, and a client that hangs up leaves the queue", async () => {
  const HELD_BYTES = 54_321;
  const { socket: real } = await sharedClamd();
  const held = [];
  // It passes everything on to clamd, except that it never answers for a file of that size.
  await using gate = createServer((client) => {
    client.on("error", () => {});
    client.once("data", (opening) => {
      if (opening.length >= 14 && opening.readUInt32BE(10) === HELD_BYTES) return held.push(client);
      const clamd = connect(real).on("error", () => client.destroy());
      clamd.write(opening);
      client.pipe(clamd).pipe(client);
    });
  });
  const socket = join(tempDir("gate"), "socket");
  gate.listen(socket);
  await using service = await startService({ clamd: { socket } });
  const [heavy, light] = [service.admin(), await service.user()];
  const key = await Bun.file(join(service.dataDir, "initial-key")).text();
  const text = { name: "a.txt", mime: "text/plain", bytes: Buffer.alloc(HELD_BYTES, "words\n") };
  const hangUp = new AbortController();
  const request = { method: "POST", headers: { "x-api-key": key.trim() }, signal: hangUp.signal };
  const burst = Promise.allSettled(
    Array.from({ length: 20 }, () => fetch(`${service.url}/v2/files`, { ...request, body: formOf(text, {}) })),
  );
  const openUploads = () => {
    using database = new Database(join(service.dataDir, "convertd.db"), { readonly: true });
    return database.query("select count(*) as count from reservations").get().count;
  };
  await until(() => openUploads() === 20, "the burst to wait");

  await light.upload();
  expect(held.length).toBeLessThan(8);
  hangUp.abort();
  await burst;
  await until(() => openUploads() === held.length, "the waiting uploads to leave");
  for (const client of held) client.destroy();
  await heavy.upload();
  expect(service.log()).not.toContain('"status":500');
});

test("a job's time limit stops while its scans wait, and runs while one is scanned", async () => {
  const runner = { engines: { timeoutSeconds: () => 0.05 }, scratch: { root: tempDir() } };
  function hasTimedOut(scan) {
    const context = { workDir: runner.scratch.root, signal: new AbortController().signal, scan };
    return withinLimits(runner, "archive", context, ({ scan, signal }) => scan("path").then(() => signal.aborted));
  }
  const waitsLong = (_path, _part, onStart) => Bun.sleep(100).then(onStart);
  const scansLong = async (_path, _part, onStart) => Bun.sleep(onStart() ?? 100);
  expect(await Promise.all([waitsLong, scansLong].map(hasTimedOut))).toEqual([false, true]);
});

test("a clock that is set forward does not use up a job's time", async () => {
  const runner = { engines: { timeoutSeconds: () => 60 }, scratch: { root: tempDir() } };
  const context = { workDir: runner.scratch.root, signal: new AbortController().signal };
  const hasTimedOut = withinLimits(runner, "archive", context, async ({ extendTimeout, signal }) => {
    setSystemTime(Date.now() + 3_600_000);
    extendTimeout(1);
    setSystemTime();
    await Bun.sleep(10);
    return signal.aborted;
  });
  expect(await hasTimedOut).toBe(false);
});

test("any work, with any of it leaving, keeps to the limits and ends", async () => {
  const piece = fc.record({
    accountId: fc.constantFrom("a", "b", "c"),
    size: fc.constantFrom("small", "large"),
    leaves: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(piece, { maxLength: 30, size: "max" }),
    fc.scheduler(),
    async (pieces, scheduler) => {
      const queue = createFairQueue({ slots: 3, spareSlots: 1, perAccount: 2 });
      const running = new Set();
      const outcomes = pieces.map(({ accountId, size, leaves }) => {
        const leave = new AbortController();
        if (leaves) scheduler.schedule(Promise.resolve()).then(() => leave.abort());
        const outcome = queue.run({ accountId, leave: leave.signal }, size, async () => {
          const self = { accountId, size };
          const all = [...running.add(self)];
          const own = all.filter((other) => other.accountId === accountId);
          const isWithinLimits =
            all.length <= 4 && own.length <= 2 && own.filter((other) => other.size === "large").length <= 1;
          await scheduler.schedule(Promise.resolve());
          running.delete(self);
          return isWithinLimits;
        });
        return outcome.catch((error) => leaves && error.code === "cancelled");
      });
      expect(await scheduler.waitFor(Promise.all(outcomes))).not.toContain(false);
    },
  );
  await fc.assert(property, { seed: 18, numRuns: 50 });
});

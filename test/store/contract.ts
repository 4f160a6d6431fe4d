import { afterEach, beforeEach, expect, test } from "bun:test";
import { newId } from "../../src/core/ids";
import { DAY_MS } from "../../src/core/units";
import { until } from "../support/tools";

const entry = { at: 1, event: "test", account: null, details: {} };
const UNLIMITED = { rate: { bucketId: "b", perMinute: 0 }, dailyLimit: 0, queueLimit: 1000 };

export function fileOf(accountId, more = {}) {
  const id = newId();
  const now = Date.now();
  return {
    id,
    accountId,
    storageKey: `key/${id}`,
    name: "a.png",
    mime: "image/png",
    sizeBytes: 5,
    sha256: null,
    scannedWith: null,
    facts: null,
    createdAt: now,
    expiresAt: now + DAY_MS,
    ...more,
  };
}

export function orderOf(file, more = {}) {
  const asked = {
    family: "image",
    kind: "conversion",
    steps: [{ op: "convert", to: "jpg", preset: "web", width: 5 }],
    outputName: null,
    tag: null,
    preserveMetadata: false,
  };
  return {
    id: newId(),
    accountId: file.accountId,
    bulkId: null,
    webhookUrl: null,
    bulkWebhookUrl: null,
    inputs: [{ fileId: file.id, name: file.name, mime: file.mime }],
    assets: [],
    ...asked,
    secrets: "sealed",
    secretKeys: ["password"],
    priority: 1,
    ...more,
  };
}

/** A new account with one file. */
export async function ownedFile(store, more) {
  const account = { id: newId(), name: newId(), tier: "max", disabled: false, admin: false, createdAt: 1 };
  await store.accounts.create(account, entry);
  const file = fileOf(account.id, more);
  await store.uploads.reserve({ ...file, uploadToken: "token" });
  return store.uploads.accept(file);
}

export function admit(store, orders, limits = {}) {
  return store.jobs.admit({
    accountId: orders[0].accountId,
    orders,
    cost: orders.length,
    now: Date.now(),
    ...UNLIMITED,
    ...limits,
  });
}

/** What every store must do. `open` gives an empty one. */
export function storeContract(open) {
  let [store, queue] = [];
  beforeEach(async () => {
    store = await open();
    queue = await store.openQueue();
  });
  afterEach(async () => {
    await queue.stop();
    await store.close();
  });

  const conversion = async (id) => (await store.jobs.get(id)).job;
  const dueKeys = async (now) => (await store.retention.dueDeletions(now)).map(({ storageKey }) => storageKey);
  const failure = { code: "timeout", message: "why" };

  /** Runs `count` jobs through the handler, and returns what it returned. */
  async function work(count, handler, family = "image") {
    const results = [];
    await queue.work(family, 1, async (job) => void results.push(await handler(job).catch((error) => error)));
    await until(() => results.length >= count, "the jobs");
    for (const result of results) if (result instanceof Error) throw result;
    return results;
  }

  test("jobs run by priority, then in turn between accounts, then oldest first", async () => {
    const [a, b, free] = [await ownedFile(store), await ownedFile(store), await ownedFile(store)];
    await admit(store, [orderOf(free, { tag: "free", priority: 5 })]);
    await admit(
      store,
      ["a1", "a2", "a3", "a4"].map((tag) => orderOf(a, { tag })),
    );
    await admit(
      store,
      ["b1", "b2"].map((tag) => orderOf(b, { tag })),
    );
    const ran = await work(7, (job) => store.attempts.fail(job, failure, 1).then(() => job.tag));
    expect(ran).toEqual(["a1", "b1", "a2", "b2", "a3", "a4", "free"]);
  });

  test("admission is all or nothing, and a refusal costs no token", async () => {
    const file = await ownedFile(store);
    const rate = { bucketId: "b", perMinute: 2 };
    const orders = [orderOf(file), orderOf(file), orderOf(file)];
    expect(await admit(store, [orders[0], orderOf({ ...file, id: newId() })], { rate })).toEqual({
      reason: "input_gone",
      order: 1,
      role: "input",
      position: 0,
    });
    expect(await admit(store, orders, { rate, dailyLimit: 2 })).toEqual({ reason: "daily" });
    expect(await admit(store, orders, { rate, queueLimit: 2 })).toEqual({ reason: "queue_full" });
    expect(await store.jobs.get(orders[0].id)).toBeUndefined();
    expect(await admit(store, orders, { rate, now: 0 })).toBeUndefined();
    expect(await conversion(orders[0].id)).toMatchObject({ ...orders[0], status: "queued", attempts: 0 });
    expect(await admit(store, [orderOf(file)], { rate, now: 0 })).toEqual({ reason: "rate", retryAfterSeconds: 60 });
    expect(await admit(store, [orderOf(file)], { rate, now: DAY_MS, dailyLimit: 1 })).toBeUndefined();
  });

  test("admissions at the same moment cannot overdraw a bucket", async () => {
    const file = await ownedFile(store);
    const limits = { rate: { bucketId: "b", perMinute: 3 }, now: 0 };
    const refusals = await Promise.all(Array.from({ length: 10 }, () => admit(store, [orderOf(file)], limits)));
    expect(refusals.filter((refusal) => !refusal)).toHaveLength(3);
  });

  test("a stale attempt changes nothing, and the current one commits its file and wipes the password", async () => {
    const file = await ownedFile(store);
    const [order, output] = [orderOf(file), fileOf(file.accountId)];
    await admit(store, [order]);
    let stale;
    await work(2, async (job) => {
      if (!stale) {
        stale = job;
        return store.attempts.release(job, { runAt: Date.now() + 50, counts: false, outageSince: null });
      }
      await store.attempts.stage([output.storageKey], Date.now());
      expect(await store.attempts.report(stale, "processing", 50)).toBe(false);
      expect(await store.attempts.fail(stale, failure, 1)).toBe(false);
      expect(await store.attempts.complete(stale, [output], [])).toBe(false);
      expect(await store.attempts.complete(job, [output], [failure])).toBe(true);
    });
    expect(await store.jobs.get(order.id)).toMatchObject({
      job: { status: "completed", attempts: 1, secrets: null, warnings: [failure] },
      outputs: [{ file: output }],
    });
    expect(await dueKeys(Date.now() + 9 * DAY_MS)).toEqual([]);
  });

  test("removing an input cancels its job, whose staged output is then discarded", async () => {
    const file = await ownedFile(store);
    const [order, output, ended] = [orderOf(file), fileOf(file.accountId), []];
    store.jobs.onEnded((id) => ended.push(id));
    await admit(store, [order]);
    await work(1, async (job) => {
      await store.attempts.stage([output.storageKey], Date.now());
      await store.files.remove(file.id, Date.now());
      expect(await store.attempts.complete(job, [output], [])).toBe(false);
    });
    await until(() => ended.includes(order.id), "the notice");
    expect(await conversion(order.id)).toMatchObject({ status: "cancelled", secrets: null });
    expect((await dueKeys(Date.now() + 9 * DAY_MS)).sort()).toEqual([file.storageKey, output.storageKey].sort());
  });

  test("retention drops uploads, files and records, but not an input that a job holds", async () => {
    const [held, idle] = [await ownedFile(store), await ownedFile(store)];
    const upload = { ...fileOf(held.accountId), uploadToken: "token" };
    await store.uploads.reserve(upload);
    const order = orderOf(held);
    await admit(store, [order]);
    const later = Date.now() + 2 * DAY_MS;
    expect(await store.retention.expire(Date.now(), later)).toBe(0);
    await store.retention.expire(later, later);
    expect((await dueKeys(later)).sort()).toEqual([idle.storageKey, upload.storageKey].sort());
    expect(await store.uploads.accept(fileOf(held.accountId, { id: upload.id }))).toBeUndefined();

    await work(1, (job) => store.attempts.fail(job, failure, 1000));
    await store.retention.expire(later, 999);
    expect([await store.files.get(held.id), (await conversion(order.id)).status]).toEqual([undefined, "failed"]);
    await store.retention.expire(later, 1000);
    expect(await store.jobs.get(order.id)).toBeUndefined();
  });

  test("a finalized upload cannot be rejected afterwards", async () => {
    const file = await ownedFile(store);
    expect(await store.uploads.reject(file.id)).toBeUndefined();
    expect(await store.uploads.accept({ ...file, name: "other" })).toEqual(file);
  });
}

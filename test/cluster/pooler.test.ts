import { expect, test } from "bun:test";
import { firstRun } from "../../src/service/first-run";
import { admit, orderOf, ownedFile } from "../store/contract";
import { startPgBouncer } from "../support/pgbouncer";
import { sharedPostgres } from "../support/postgres";
import { until } from "../support/tools";
import { openNodeStore } from "./nodes";

test.each([
  ["its default settings", "", 0],
  ["transaction pooling", "pool_mode = transaction", 4],
])(
  "behind PgBouncer with %s, four nodes start together, mint one admin key and run a job",
  async (_, settings, deaf) => {
    const postgres = sharedPostgres();
    const direct = postgres.database();
    using pooler = await startPgBouncer(direct, settings);
    await using parts = new AsyncDisposableStack();
    const warnings = [];
    const log = { ...console, warn: (_, message) => warnings.push(message) };
    const stores = await Promise.all([1, 2, 3, 4].map(() => openNodeStore(parts, pooler.url, log)));

    // Each node takes every connection that it may, and PgBouncer has only 20 to give.
    await Promise.all(stores.flatMap((store) => Array.from({ length: 20 }, () => store.accounts.list())));

    const keys = [];
    const policy = { tiers: { max: { api_access: true } } };
    await Promise.all(stores.map((store) => firstRun({ store, policy }, async (key) => void keys.push(key))));
    expect([keys.length, (await stores[0].keys.list()).length]).toEqual([1, 1]);

    const [api, worker] = stores;
    const ended = [];
    api.jobs.onEnded((id) => ended.push(id));
    const order = orderOf(await ownedFile(api));
    await admit(api, [order]);
    const queue = parts.adopt(await worker.openQueue(), (queue) => queue.stop());
    await queue.work("image", 1, (job) => worker.attempts.complete(job, [], []));
    await until(async () => (await api.jobs.get(order.id)).job.status === "completed", "the job");
    if (!deaf) await until(() => ended.includes(order.id), "the notice");
    expect(warnings).toEqual(Array(deaf).fill(expect.stringContaining("LISTEN does not work")));

    const timeout = await api.write(({ client }) => client.query("show idle_in_transaction_session_timeout"));
    expect(timeout.rows).toEqual([{ idle_in_transaction_session_timeout: "5s" }]);
  },
);

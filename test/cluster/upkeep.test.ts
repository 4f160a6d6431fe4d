import { expect, test } from "bun:test";
import { sharedPostgres } from "../support/postgres";
import { until } from "../support/tools";
import { openNodeStore } from "./nodes";

test("pg-boss deletes a finished message even if it last did so a minute ago", async () => {
  await using parts = new AsyncDisposableStack();
  const store = await openNodeStore(parts, sharedPostgres().database());
  const query = async (sql) => (await store.write(({ client }) => client.query(sql))).rows;
  await query(`insert into pgboss.job (name, state, completed_on, deletion_seconds)
    select name, 'completed', now() - interval '1 hour', deletion_seconds from pgboss.queue;
    update pgboss.queue set maintain_on = now() - interval '1 minute'`);
  const messages = () => query("select id from pgboss.job");
  await until(async () => (await messages()).length === 0, "the deletion");
  expect(await messages()).toEqual([]);
});

import { expect, test } from "bun:test";
import { hasMinio } from "../support/minio";
import { startPostgres } from "../support/postgres";
import { until } from "../support/tools";
import { clusterOf } from "./nodes";

test.skipIf(!hasMinio)("/readyz says no on a standby, until that is promoted", async () => {
  const postgres = startPostgres();
  await using cluster = await clusterOf(postgres);
  const node = await cluster.node(["--role", "api"]);
  async function answerWith(database) {
    const response = await fetch(`${node.url}/readyz`);
    return (await response.json()).checks.database === database && response.status;
  }
  postgres.becomeStandby();
  expect(await until(() => answerWith("read_only"), "/readyz to name the cause")).toBe(503);
  postgres.promote();
  expect(await until(() => answerWith("ok"), "/readyz to recover")).toBe(200);
});

import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { DAY_MS } from "../../src/core/units";
import { createS3Storage } from "../../src/storage/s3";
import { expectUpgraded, KEEP_RECORDS, releasedPath } from "../backup/released";
import { inputPath, tempDir } from "../support/folders";
import { hasMinio } from "../support/minio";
import { sharedPostgres } from "../support/postgres";
import { clusterOf } from "./nodes";

async function fillBucket(s3, objects) {
  const storage = createS3Storage(s3);
  await storage.check();
  for (const [storageKey, name] of Object.entries(objects)) {
    const copy = join(tempDir("object"), name);
    copyFileSync(inputPath(name), copy);
    await storage.put(storageKey, copy, "application/octet-stream");
  }
}

test.skipIf(!hasMinio)(
  "a cluster of schema 3 upgrades with its waiting jobs, once its old nodes are gone",
  async () => {
    await using cluster = await clusterOf();
    const known = await Bun.file(releasedPath("cluster.json")).json();
    sharedPostgres().load(cluster.url, releasedPath("cluster.sql"));
    // An idempotency record lasts a day, and the fixture is older than that.
    cluster.query(`update receipts set expires_at = ${Date.now() + DAY_MS}`);
    await fillBucket(cluster.s3, known.objects);

    const oldNode = new pg.Client({ connectionString: cluster.url, application_name: "convertd" });
    await oldNode.connect();
    const refusal = await cluster.node([]).catch((error) => error.message);
    await oldNode.end();
    expect(refusal).toContain("still connected from 127.0.0.1. Stop every older node first");
    expect(cluster.query("select version from schema_version")).toBe("3");

    const node = await cluster.node([], KEEP_RECORDS);
    const user = await expectUpgraded(node, known);
    // Its worker was killed while it ran.
    const interrupted = await user.ended(known.running);
    await user.save(interrupted);
    expect(interrupted.attempt_count).toBe(2);
    expect(cluster.query("select name from accounts where admin and not disabled")).toBe("admin");
    expect(cluster.query("select value from counters where name = 'unfinished conversions'")).toBe("0");
  },
);

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient, fileAt, ok, order } from "../support/client";
import { inputPath } from "../support/folders";
import { freezeImageWorker } from "../support/frozen-worker";
import { hasMinio } from "../support/minio";
import { runBinary, startService } from "../support/service";
import { tool } from "../support/tools";
import { clusterOf } from "./nodes";

function contentsOf(folder) {
  return Object.fromEntries(
    [...new Bun.Glob("**").scanSync(folder)].map((name) => [name, Bun.hash(readFileSync(join(folder, name)))]),
  );
}

test.skipIf(!hasMinio)("a single machine moves into a cluster whole, and is left untouched", async () => {
  await using single = await startService({ env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1" } });
  await using cluster = await clusterOf();
  const before = single.admin();
  const file = await before.upload({ ...fileAt(inputPath("quadrants.png")), name: 'Größe "1" \\ 東京.png' });
  const done = await before.convert(order(file));
  await freezeImageWorker(single, before, file);
  const unfinished = [await before.enqueue(order(file)), await before.enqueue(order(file, "png"))];
  await before.reaches(unfinished[0], "processing");
  const webhookSecret = ok(await before.get("/v2/webhook-secret"));

  const s3 = Object.fromEntries(
    ["endpoint", "bucket", "access_key", "secret_key"].map((key) => [
      `CONVERTD_STORAGE_S3_${key.toUpperCase()}`,
      cluster.s3[key],
    ]),
  );
  const migrate = (env) => runBinary(["migrate", "--to", cluster.url, "--config", single.config], { env });
  expect((await migrate(s3)).err).toContain("Another convertd is serving");
  await single.stop("SIGKILL");
  const original = contentsOf(single.dataDir);
  expect(await migrate({})).toMatchObject({ code: 1, err: expect.stringContaining("[storage.s3]") });
  expect(await migrate(s3)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/jobs +4.*job_files +6.*objects copied to S3 +3/s),
  });
  expect(await migrate(s3)).toMatchObject({ code: 1, err: expect.stringContaining("already holds accounts") });
  expect(contentsOf(single.dataDir)).toEqual(original);

  const node = await cluster.node([], {
    CONVERTD_INSTANCE_SECRET: readFileSync(join(single.dataDir, "secret"), "utf8"),
  });
  const after = apiClient(node.url, before.key);
  const moved = await after.status(done.id);
  expect(moved).toEqual({ ...done, output: { ...done.output, download_url: expect.any(String) } });
  await after.save(moved);
  for (const id of unfinished) await after.save(await after.ended(id));
  expect(ok(await after.get("/v2/webhook-secret"))).toEqual(webhookSecret);
  expect((await node.audit()).map(({ event }) => event)).toContain("database.migrated");

  const locked = order(await after.upload(fileAt(inputPath("locked.zip"))), "tar", {
    preset: { id: "standard" },
    options: { input_password: "open-sesame" },
  });
  expect(tool("bsdtar", "-tf", await after.save(await after.convert(locked)))).toContain("run.sh");
});

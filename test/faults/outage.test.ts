import { expect, test } from "bun:test";
import { startClamd } from "../support/clamd";
import { ok } from "../support/client";
import { hasMinio, startMinio } from "../support/minio";
import { startService } from "../support/service";
import { until } from "../support/tools";
import { audit, reasons } from "./audit";
import { bucketObjects } from "./holdings";
import { KINDS, recorder, seeded, startLoad } from "./load";

/** Kills what the service depends on, under load, and brings it back once uploads and jobs have met its absence. */
async function rideOut(service, dependency, code, storage) {
  const ledger = recorder(service.admin());
  const { image } = KINDS;
  const file = await ledger.upload(image);
  const staged = await ledger.presign(image);
  await ledger.put(staged, image);
  await using load = startLoad(ledger);
  await Bun.sleep(300 + seeded(code)(500));

  await dependency.stop();
  expect(await ledger.finalize(staged, image)).toBeUndefined();
  expect(ledger.met("finalize", code)).toBe(true);
  const hasWaited = (id) => new RegExp(`${id}.*${code}`).test(service.log());
  await until(async () => {
    const [id] = await ledger.convert(file, image);
    await until(async () => hasWaited(id) || (await ledger.status(id)).completed_at, "an attempt");
    return hasWaited(id);
  }, "a job to meet the outage");
  await until(async () => (await ledger.user.get("/readyz")).status === 503, "/readyz to say no");

  await dependency.start();
  await until(() => ledger.finalize(staged, image), "the refused upload to be finalized");
  await load.stop();
  const { completed, failed } = await audit(service, ledger, storage);
  expect(reasons(failed)).toEqual([]);
  expect(new Set(completed.map((job) => job.attempt_count))).toEqual(new Set([1]));
  ok(await ledger.user.get("/readyz"));
}

test.skipIf(!hasMinio)("while MinIO is down, jobs wait and use no attempt", async () => {
  const minio = await startMinio();
  await using service = await startService({ toml: minio.toml });
  await rideOut(service, minio, "storage_unavailable", bucketObjects(minio.settings));
  await minio.stop();
});

test("while clamd is down, nothing passes unscanned, and jobs wait and use no attempt", async () => {
  const clamd = await startClamd();
  await using service = await startService({ clamd });
  await rideOut(service, clamd, "scanner_unavailable");
  await clamd.stop();
});

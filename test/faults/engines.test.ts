import { expect, test } from "bun:test";
import { fileAt } from "../support/client";
import { inputPath } from "../support/folders";
import { freezeImageWorker } from "../support/frozen-worker";
import { isRunning, startService } from "../support/service";
import { until } from "../support/tools";
import { audit } from "./audit";
import { KINDS, recorder } from "./load";

const video = (options) => ({
  file: fileAt(inputPath("clip.mov")),
  target: "webm",
  more: { preset: { id: "high" }, options },
});
const SLOW = video({ width: 1920, fps: 60 });

/** Lets `strike` at one video job. Returns how that ended, once a job of each family has completed beside it. */
async function afflicted(env, kind, strike) {
  await using service = await startService({ env });
  const ledger = recorder(service.admin());
  const [id] = await ledger.convert(await ledger.upload(kind), kind);
  await strike(
    () => service.engines(/ffmpeg .*vp9/),
    async () => (await ledger.status(id))?.completed_at,
  );
  for (const other of Object.values(KINDS)) await ledger.convert(await ledger.upload(other), other);
  const { completed, failed } = await audit(service, ledger);
  expect(completed).toHaveLength(5);
  expect(failed).toMatchObject([{ id }]);
  return failed[0];
}

test("an engine that crashes every time fails its job after three attempts", async () => {
  const job = await afflicted({}, SLOW, async (engines, hasEnded) => {
    // An attempt may start ffmpeg twice, once ahead of the probe, so the kills are not counted.
    await until(() => {
      for (const { pid } of engines()) {
        try {
          process.kill(pid, "SIGKILL");
        } catch {
          // It has ended by itself.
        }
      }
      return hasEnded();
    }, "the job to fail");
  });
  expect(job).toMatchObject({ error_code: "engine_failed", attempt_count: 3 });
});

test("an engine that hangs is ended at the time limit", async () => {
  await using service = await startService({
    env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1", CONVERTD_WORKERS_IMAGE_TIMEOUT_SECONDS: "3" },
  });
  const ledger = recorder(service.admin());
  const file = await ledger.upload(KINDS.image);
  const pid = await freezeImageWorker(service, ledger.user, file);
  await ledger.convert(file, KINDS.image, 3);
  const { completed, failed } = await audit(service, ledger);
  expect(failed).toMatchObject([{ error_code: "timeout", attempt_count: 1 }]);
  expect(completed).toHaveLength(2);
  expect(isRunning(pid)).toBe(false);
});

test("an engine that eats memory is ended at the memory limit", async () => {
  const job = await afflicted({ CONVERTD_WORKERS_VIDEO_MEMORY_MB: "150" }, video({ width: 3840, fps: 60 }), () => {});
  expect(job).toMatchObject({ error_code: "limit_exceeded", attempt_count: 1 });
  expect(job.error_message).toContain("150 MB of memory");
});

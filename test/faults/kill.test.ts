import { expect, test } from "bun:test";
import { startService } from "../support/service";
import { until } from "../support/tools";
import { audit } from "./audit";
import { readRecords } from "./holdings";
import { recorder, SEED, seeded, startLoad } from "./load";

const KILLS = Number(process.env.FAULT_KILLS ?? 5);

test(
  `kill -9 at ${KILLS} random moments under load loses nothing`,
  async () => {
    await using service = await startService();
    const ledger = recorder(service.admin());
    const random = seeded("kills");
    await using load = startLoad(ledger);
    await until(() => ledger.jobs.size > 0 && ledger.recipeJobs.size > 0, "the first conversion and job");
    for (let kill = 0; kill < KILLS; kill++) {
      await Bun.sleep(random(1000));
      await service.stop("SIGKILL");
      await service.start();
    }
    await load.stop();
    // The long run has the time to see the sweep act on its notes.
    if (KILLS > 5) await until(() => readRecords(service).discards.length === 0, "the sweep");

    const { completed, failed, cancelled, lost, orphans } = await audit(service, ledger);
    const retried = completed.filter((job) => job.attempt_count > 1);
    expect(retried.length).toBeGreaterThan(0);
    const withSeveralOutputs = completed.filter((job) => job.outputs);
    expect(withSeveralOutputs.length).toBeGreaterThan(0);
    for (const job of failed) expect(job).toMatchObject({ error_code: "engine_failed", attempt_count: 3 });
    const counts = Object.entries({ completed, withSeveralOutputs, retried, failed, cancelled, lost, orphans });
    const figures = counts.map(([name, list]) => `${list.length} ${name}`).join(", ");
    console.log(
      `Seed ${SEED}, ${KILLS} kills, ${ledger.files.size} files, ${ledger.jobs.size + ledger.recipeJobs.size} jobs: ${figures}`,
    );
  },
  120_000 + KILLS * 5000,
);

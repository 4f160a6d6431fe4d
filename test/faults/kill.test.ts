import { expect, test } from "bun:test";
import { startService } from "../support/service";
import { until } from "../support/tools";
import { audit } from "./audit";
import { endEnginesOf, enginesOf, readRecords } from "./holdings";
import { RECIPES } from "./jobs";
import { KINDS, PRINTED_KINDS, recorder, SEED, seeded, startLoad } from "./load";
import { ALLOW_RECEIVER, startReceiver } from "./webhooks";

const KILLS = Number(process.env.FAULT_KILLS ?? 5);
const LATE_KILL_EVERY = 15;
/** Only a long run has the time for LibreOffice and Chromium to start, and for cut-off webhooks to be sent again. */
const IS_LONG = KILLS >= LATE_KILL_EVERY;
const TIME_LIMIT_MS = 180_000 + KILLS * 9000;

const hasLibreOffice = (engines) => engines.some(({ command }) => /^\S*soffice/.test(command));
const hasChromium = (engines) => engines.some(({ command }) => /^\S*chromium/.test(command));
const hasBoth = (engines) => hasLibreOffice(engines) && hasChromium(engines);

/** Lets LibreOffice and Chromium start and finish a job each, which takes longer than most lives of the server. */
async function printOneOfEach(ledger) {
  async function print(kind) {
    const [id] = await until(async () => {
      const file = await ledger.upload(kind);
      const ids = file ? await ledger.convert(file, kind) : [];
      return ids.length > 0 && ids;
    }, "a document to be accepted");
    await ledger.user.get(`/v2/conversions/${id}?wait=60`);
  }
  await Promise.all(Object.values(PRINTED_KINDS).map(print));
}

/** Returns while the job is running. One that meets a single kill, and whose files nobody deletes, has to complete. */
async function startJobOfSeveralFiles(ledger) {
  const [recipe] = RECIPES;
  await until(async () => {
    const files = await Promise.all(recipe.kinds.map((kind) => ledger.upload(kind)));
    const job = files.every(Boolean) && (await ledger.run(files, recipe));
    if (!job) return false;
    const status = await until(async () => {
      const found = await ledger.jobStatus(job.id);
      return found?.status !== "queued" && found?.status;
    }, "the job to start");
    return status === "processing";
  }, "a job to be running");
}

function printCounts(counts) {
  const lines = Object.entries(counts).map(([name, count]) => `${`${count}`.padStart(7)}  ${name}`);
  console.log(`Seed ${SEED}\n${lines.join("\n")}`);
}

test(
  `kill -9 at ${KILLS} random moments under load loses nothing`,
  async () => {
    // Each kill strands some presigned uploads, which must not add up to a refusal of the load.
    await using service = await startService({ toml: `${ALLOW_RECEIVER}[limits]\nopen_uploads = 100000\n` });
    using _ = { [Symbol.dispose]: () => endEnginesOf(service) };
    const [random, pause] = [seeded("kills"), seeded("receiver")];
    await using receiver = await startReceiver(service.admin(), () => (IS_LONG ? pause(200) : 0));
    const ledger = recorder(service.admin(), receiver);
    const kinds = Object.values({ ...KINDS, ...(IS_LONG && PRINTED_KINDS) });
    await using load = startLoad(ledger, { kinds, limitMs: TIME_LIMIT_MS });
    const hasBegun = () => ledger.jobs.size > 0 && ledger.recipeJobs.size > 0 && ledger.webhooks.size > 0;
    await until(hasBegun, "the first conversion, job and webhook");

    const killsThatMet = { libreOffice: 0, chromium: 0 };
    for (let kill = 1; kill <= KILLS; kill++) {
      const isLate = kill % LATE_KILL_EVERY === 0;
      if (isLate) await printOneOfEach(ledger);
      await Bun.sleep(random(1000));
      // A cancelled job takes its engine with it, and the next job starts another.
      if (isLate) await until(() => hasBoth(enginesOf(service)), "LibreOffice and Chromium to be running");
      if (kill === KILLS) await startJobOfSeveralFiles(ledger);
      const engines = enginesOf(service);
      await service.stop("SIGKILL");
      ledger.enginesOfKilled.push(...engines);
      if (hasLibreOffice(engines)) killsThatMet.libreOffice++;
      if (hasChromium(engines)) killsThatMet.chromium++;
      await service.start();
    }
    await load.stop();
    if (IS_LONG) await until(() => readRecords(service).discards.length === 0, "the sweep", 120_000);

    const { completed, failed, cancelled, lost, orphans } = await audit(service, ledger);
    const completedOf = (kind) => completed.filter(({ id }) => ledger.jobs.get(id)?.kind === kind).length;
    const arrivals = receiver.arrivals.filter(({ subject }) => ledger.webhooks.has(subject));
    const delivered = new Set(arrivals.filter(({ answered }) => answered).map(({ subject }) => subject));
    const inEveryRun = {
      "completed after more than one attempt": completed.filter((job) => job.attempt_count > 1).length,
      "completed with several outputs": completed.filter((job) => job.outputs).length,
      "webhooks promised": ledger.webhooks.size,
      "webhooks delivered": delivered.size,
    };
    const inLongRun = {
      "kills that met LibreOffice": killsThatMet.libreOffice,
      "kills that met Chromium": killsThatMet.chromium,
      "Office documents completed": completedOf(PRINTED_KINDS.office),
      "HTML pages completed": completedOf(PRINTED_KINDS.html),
    };
    printCounts({
      kills: KILLS,
      files: ledger.files.size,
      "jobs acknowledged": ledger.jobs.size + ledger.recipeJobs.size,
      completed: completed.length,
      "cancelled by a deletion": cancelled.length,
      "failed with a reason": failed.length,
      lost: lost.length,
      orphans: orphans.length,
      ...inEveryRun,
      "webhooks cut off by a kill": arrivals.filter(({ answered }) => answered === false).length,
      "webhooks sent again": arrivals.length - delivered.size,
      ...inLongRun,
    });

    // A run in which one of these never happened has not tested it.
    const needed = Object.entries({ ...inEveryRun, ...(IS_LONG && inLongRun) });
    expect(needed.filter(([, count]) => count === 0)).toEqual([]);
    for (const job of failed) expect(job).toMatchObject({ error_code: "engine_failed", attempt_count: 3 });
  },
  TIME_LIMIT_MS,
);

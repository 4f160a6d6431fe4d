// One account loads the server, and another's quick jobs are timed. docs/performance.md has the method.
import type { Bench } from "../conversions";
import { quantile, type Row } from "../measure";
import { startClamd, startMinio, startService } from "../service";
import { type LoadReport, startGenerator } from "./generator";
import { type CrowdInputs, makeCrowdInputs } from "./inputs";
import { LOADS, type LoadName } from "./loads";
import { medianOf, quickConversions, quickWebhook, type Timing, timeQuickJobs } from "./quick-jobs";

const DRIVERS = { disk: "disk", s3: "S3" };
type Driver = keyof typeof DRIVERS;

const GOAL = 3;
/** A load may be between two jobs or two bursts, but this share of the looks must find it. */
const LEAST_PRESENCE = 0.8;
/** A queue of the default length would take longer to fill than the measurement does. */
const SETTINGS = '[limits]\nqueue_length = 3000\n[webhooks]\nallowed_hosts = ["127.0.0.1"]\n';

/** When a quick job is given up on, so that a server which misses the goal does not prolong the run. */
const patienceMs = (idleMs: number): number => Math.max(2000, 2 * GOAL * idleMs);

const shown = (time: number): string => (Number.isFinite(time) ? `${time.toFixed()} ms` : "not done");

/** The names that are among the choices, or all of them if none is. */
function chosen<Name extends string>(all: Record<Name, unknown>, choices: string[]): Name[] {
  const names = Object.keys(all) as Name[];
  const picked = names.filter((name) => choices.includes(name));
  return picked.length > 0 ? picked : names;
}

/** The details go to stderr, which keeps the table whole. */
const note = (line: string): void => void process.stderr.write(`${line}\n`);

function noteLoad(heading: string, unit: string, { looks, refusals, coreShare }: LoadReport): void {
  const amounts = `least ${Math.min(...looks)}, median ${quantile(looks, 0.5)}, in ${looks.length} looks`;
  note(`${heading}\n  ${unit}: ${amounts}. The generator used ${(coreShare * 100).toFixed()}% of a core.`);
  for (const [answer, count] of Object.entries(refusals)) note(`  The load was refused ${count} times: ${answer}`);
}

function noteTiming(timing: Timing, idleMs: number): void {
  const median = medianOf(timing);
  const figures = `${shown(median)}, idle ${shown(idleMs)}, ${(median / idleMs).toFixed(2)}×`;
  note(`  ${timing.name.padEnd(10)}${figures} (${timing.times.map((time) => time.toFixed()).join(" ")})`);
  for (const fault of new Set(timing.faults)) note(`    ${fault}`);
}

function worstRow(heading: string, timings: Timing[], idleMs: (name: string) => number, { looks }: LoadReport): Row {
  const ratioOf = (timing: Timing): number => medianOf(timing) / idleMs(timing.name);
  const worst = timings.reduce((a, b) => (ratioOf(b) > ratioOf(a) ? b : a));
  const wasThere = looks.filter((amount) => amount > 0).length >= looks.length * LEAST_PRESENCE;
  return {
    work: wasThere ? `${heading}: the ${worst.name}; idle` : `${heading}: THE LOAD WAS ABSENT`,
    ours: shown(medianOf(worst)),
    baseline: shown(idleMs(worst.name)),
    ratio: wasThere ? ratioOf(worst) : Number.NaN,
    goal: { most: GOAL },
  };
}

async function crowdOn(driver: Driver, loads: LoadName[], inputs: CrowdInputs, folder: string): Promise<Row[]> {
  await using clamd = await startClamd(folder);
  await using minio = driver === "s3" ? await startMinio(folder) : null;
  await using service = await startService(folder, clamd.socket, SETTINGS + (minio?.settings ?? ""));
  const { url, key } = await service.addAccount("busy");
  const other = await service.addAccount("other");
  const conversions = quickConversions(other, inputs, `${folder}/result`);
  await using webhook = quickWebhook(other, inputs);
  const everyJob = [...conversions, webhook];

  for (const job of everyJob) await job.run();
  const idle = await timeQuickJobs(everyJob, () => 60_000);
  const [fault] = idle.flatMap(({ faults }) => faults);
  if (fault) throw new Error(`A quick job failed on the idle server. ${fault}`);
  const idleMedians = new Map(idle.map((timing) => [timing.name, medianOf(timing)]));
  const idleMs = (name: string): number => idleMedians.get(name) ?? Number.NaN;

  const rows: Row[] = [];
  for (const name of loads) {
    await using generator = await startGenerator({ name, url, key, inputs });
    const jobs = name === "webhooks" ? everyJob : conversions;
    const timings = await timeQuickJobs(jobs, (job) => patienceMs(idleMs(job)));
    const report = await generator.finish();

    const heading = `Beside ${LOADS[name].title}, on ${DRIVERS[driver]}`;
    noteLoad(heading, LOADS[name].unit, report);
    for (const timing of timings) noteTiming(timing, idleMs(timing.name));
    rows.push(worstRow(heading, timings, idleMs, report));
    // Cancelling a load can end a warm engine, whose next start is not the next load's doing.
    if (name !== loads.at(-1)) for (const job of conversions) await job.run();
  }
  return rows;
}

export const crowd: Bench = async (_, at, choices) => {
  const known = Object.keys({ ...DRIVERS, ...LOADS });
  const unknown = choices.find((choice) => !known.includes(choice));
  if (unknown !== undefined) throw new Error(`The crowd has no "${unknown}". Choose from ${known.join(", ")}.`);
  const inputs = await makeCrowdInputs(at);
  const rows: Row[] = [];
  for (const driver of chosen(DRIVERS, choices)) {
    rows.push(...(await crowdOn(driver, chosen(LOADS, choices), inputs, at(""))));
  }
  return rows;
};

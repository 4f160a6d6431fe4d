// The other account's quick jobs, and the stopwatch.
import type { Client } from "../client";
import { to } from "../conversions";
import { milliseconds, quantile } from "../measure";

export type QuickInputs = Record<"smallPicture" | "shortVideo" | "shortDocx", string>;

export type QuickJob = { name: string; run(): Promise<void> };

/** A job that was refused, failed or was given up on took for ever, and `faults` says why. */
export type Timing = { name: string; times: number[]; faults: string[] };

const ROUNDS = { least: 3, most: 9 };
const ENOUGH_MS = 7000;

export const medianOf = ({ times }: Timing): number => quantile(times, 0.5);

export function quickConversions(client: Client, inputs: QuickInputs, output: string): QuickJob[] {
  return [
    { name: "picture", run: () => client.convert(inputs.smallPicture, output, to("jpg", "web")) },
    { name: "remux", run: () => client.convert(inputs.shortVideo, output, to("mp4", "web")) },
    { name: "thumbnail", run: () => client.run([inputs.shortVideo], [{ op: "thumbnail" }], output) },
    { name: "docx", run: () => client.convert(inputs.shortDocx, output, to("pdf", "standard")) },
  ];
}

/** From the upload of a small picture to the arrival of its webhook. */
export function quickWebhook(client: Client, { smallPicture }: QuickInputs): QuickJob & AsyncDisposable {
  const awaited = new Map<string, (type: string) => void>();
  const receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { type } = (await request.json()) as { type: string };
      awaited.get(request.url)?.(type);
      return new Response(null, { status: 204 });
    },
  });
  async function run(): Promise<void> {
    const webhook_url = `${receiver.url}${awaited.size}`;
    const arrival = new Promise<string>((resolve) => awaited.set(webhook_url, resolve));
    const input_file_id = await client.upload(smallPicture);
    await client.call("conversions", { input_file_id, ...to("jpg", "web"), webhook_url });
    const type = await arrival;
    if (type !== "conversion.completed") throw new Error(`The webhook said ${type}.`);
  }
  return { name: "webhook", run, [Symbol.asyncDispose]: () => receiver.stop(true) };
}

async function timeOnce(job: QuickJob, patienceMs: number): Promise<number> {
  const givenUp = Promise.withResolvers<never>();
  const timer = setTimeout(givenUp.reject, patienceMs, new Error(`Not done after ${patienceMs.toFixed()} ms.`));
  return Promise.race([milliseconds(job.run), givenUp.promise]).finally(() => clearTimeout(timer));
}

/** Runs the jobs in turn, one at a time, for a few rounds. */
export async function timeQuickJobs(jobs: QuickJob[], patienceMs: (name: string) => number): Promise<Timing[]> {
  const timings = jobs.map((job) => ({ job, name: job.name, times: [] as number[], faults: [] as string[] }));
  const deadline = performance.now() + ENOUGH_MS;
  for (let round = 0; round < ROUNDS.least || (round < ROUNDS.most && performance.now() < deadline); round++) {
    for (const { job, times, faults } of timings) {
      // More rounds would only pile up jobs of a kind that never gets done.
      if (faults.length >= 2 && faults.length === times.length) continue;
      try {
        times.push(await timeOnce(job, patienceMs(job.name)));
      } catch (error) {
        times.push(Number.POSITIVE_INFINITY);
        faults.push(String(error));
      }
    }
  }
  return timings;
}

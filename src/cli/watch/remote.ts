import { join } from "node:path";
import type { Static } from "@sinclair/typebox";
import type { StepsTask } from "../../app/runner";
import { hasCode, messageOf } from "../../core/errors";
import type * as schemas from "../../http/api/schemas";
import type { Api } from "../files/api";
import { failureOf, resultOf } from "../files/remote";
import { note } from "../files/report";
import { isFaultOfFile, SpentJob } from "./blame";
import type { Converter } from "./context";
import { writeRunForm } from "./form";
import type { Entry, Journal } from "./journal";

// One request uploads a file and queues its job, so a kill leaves on the server either both or neither. The job is found
// again by its tag, for as long as the server keeps its record. The idempotency key covers a request that is still on
// its way in.

const PARALLEL = 4;
const WAIT_SECONDS = 30;

type Job = Static<typeof schemas.Job>;

const tagOf = ({ id }: Entry): string => `watch-${id}`;

export function openRemoteConverter(api: Api, journal: Journal): Converter {
  /** The last that was heard of each entry's job. Every request that this saves counts against the key's limit. */
  const jobs = new WeakMap<Entry, Job>();
  let mayDelete = true;

  async function findJob(entry: Entry, signal: AbortSignal): Promise<Job | undefined> {
    if (!entry.isSent) return undefined;
    return (await api.call<{ items: Job[] }>("GET", `/jobs?tag=${tagOf(entry)}`, signal)).items[0];
  }

  async function queue(entry: Entry, task: StepsTask, folder: string, signal: AbortSignal): Promise<Job> {
    const form = join(folder, "form");
    const type = await writeRunForm(form, task, tagOf(entry), signal);
    await journal.save(entry, { isSent: true });
    const headers = { "content-type": type, "idempotency-key": tagOf(entry), prefer: "respond-async" };
    return api.post<Job>("/run", Bun.file(form), headers, signal);
  }

  async function waitForEnd(job: Job, signal: AbortSignal): Promise<Job> {
    while (job.completed_at === null) job = await api.call<Job>("GET", `/jobs/${job.id}?wait=${WAIT_SECONDS}`, signal);
    return job;
  }

  /** A job that has just ended cannot be cancelled, and has outputs that no answer has named yet. */
  function cancel({ id }: Job, signal: AbortSignal): Promise<Job> {
    return api.call<Job>("POST", `/jobs/${id}/cancel`, signal).catch(() => api.call<Job>("GET", `/jobs/${id}`, signal));
  }

  async function remove(fileId: string, signal: AbortSignal): Promise<void> {
    try {
      if (mayDelete) await api.call("DELETE", `/files/${fileId}`, signal);
    } catch (error) {
      if (hasCode(error, "not_found")) return;
      if (!hasCode(error, "insufficient_scope")) throw error;
      if (mayDelete) note(`Files stay on the server until they expire: ${messageOf(error)}`);
      mayDelete = false;
    }
  }

  return {
    parallel: PARALLEL,
    async run(entry, task, folder, { signal, deliver }) {
      const queued = (await findJob(entry, signal)) ?? (await queue(entry, task, folder, signal));
      const job = await waitForEnd(queued, signal);
      if (!Array.isArray(job.outputs)) throw new Error("The server does not answer as convertd does.");
      jobs.set(entry, job);
      if (job.status !== "completed") {
        const failure: unknown = failureOf(job, "job");
        throw isFaultOfFile(failure) ? failure : new SpentJob(messageOf(failure));
      }
      if (job.outputs.some(({ download_url }) => download_url === null)) {
        throw new SpentJob("Its results expired or were deleted on the server before they were fetched.");
      }
      const results = job.outputs.map((output) => resultOf({ api, signal }, output.filename, output));
      await deliver(results, job.warnings);
    },
    async release(entry, signal) {
      const found = jobs.get(entry) ?? (await findJob(entry, signal));
      if (!found) return;
      const { inputs, assets, outputs } = found.completed_at === null ? await cancel(found, signal) : found;
      for (const { file_id } of [...outputs, ...inputs, ...assets]) if (file_id) await remove(file_id, signal);
    },
    [Symbol.asyncDispose]: async () => undefined,
  };
}

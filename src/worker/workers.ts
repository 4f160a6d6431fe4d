import { hasCode } from "../core/errors";
import type { Family } from "../core/families";
import type { Job } from "../core/records";
import { repeat } from "../core/repeat";
import type { Capabilities, Slot } from "../core/store";
import { SECOND_MS } from "../core/units";
import { QUICK_LIMIT_MS } from "../core/work-class";
import { withPriority } from "../system/priority";
import { attempt } from "./attempt";
import type { WorkerContext } from "./context";
import { settle } from "./settle";
import type { Slots } from "./slots";

/** Keeps a long queue from spinning through an outage. */
const OUTAGE_PAUSE_MS = 200;

/** A command beside a single server cannot tell it of a cancellation, and in a cluster a notice can be missed. */
const LOOK_FOR_ENDED_MS = SECOND_MS;

/** For the log, which is shown none of the user's text. */
function describe({ inputs, steps }: Job): Record<string, unknown> {
  return { source: inputs[0]?.mime, inputs: inputs.length, steps: steps.map(({ op }) => op), target: steps.at(-1)?.to };
}

export type Workers = {
  /** Lets running jobs finish for a while, then puts the rest back in line without using an attempt. */
  stop(graceSeconds: number): Promise<void>;
};

/** `slots` says how many jobs of each family that this node serves may run at once. */
export async function startWorkers(
  context: WorkerContext,
  slots: ReadonlyMap<Family, Slots>,
  capabilities: Capabilities,
): Promise<Workers> {
  const { store, log } = context;
  const running = new Map<AbortController, string>();
  let stopping = false;
  let interrupted = false;

  /** A claimed job must not stay claimed, so its end is written as soon as the database takes writes again. */
  async function insist(job: Job, write: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await write();
      } catch (error) {
        log.error({ err: error, job: job.id }, "Could not record how an attempt ended");
        if (interrupted) return;
        await Bun.sleep(SECOND_MS);
      }
    }
  }

  async function handle(job: Job, slot: Slot): Promise<void> {
    const controller = new AbortController();
    running.set(controller, job.id);
    const evict = (): void => {
      log.info({ job: job.id }, "A long conversion left the quick room, and will start again");
      controller.abort();
    };
    slot.evicted.addEventListener("abort", evict);
    /** A job that has only its results left to store is about to leave by itself. */
    const freeSlot = (): void => {
      slot.evicted.removeEventListener("abort", evict);
      slot.free();
    };
    const run = (): Promise<boolean> =>
      withPriority(job.workClass, () => attempt(context, job, controller, freeSlot), job.accountId);
    try {
      // A long job needs no pacing, since its programs step behind the quick ones.
      if (await (job.workClass === "quick" ? context.pacer.run(job.accountId, "job", run) : run())) {
        const duration_ms = Date.now() - (job.startedAt ?? 0);
        context.metrics.attemptEnded(job.family, "completed", duration_ms / SECOND_MS);
        log.info({ job: job.id, ...describe(job), duration_ms }, "Conversion completed");
      }
    } catch (error) {
      await insist(job, async () => {
        // A service manager may signal the engines along with the server, which is no crash.
        if (controller.signal.aborted || (stopping && hasCode(error, "engine_failed"))) {
          // For a cancelled job this changes nothing.
          await store.attempts.release(job, { runAt: 0, counts: false, outageSince: job.outageSince });
          return;
        }
        const outcome = await settle(context, job, error);
        if ("release" in outcome && !outcome.release.counts) await Bun.sleep(OUTAGE_PAUSE_MS);
      });
    } finally {
      running.delete(controller);
    }
  }

  async function abortEnded(): Promise<void> {
    const attempts = [...running];
    if (attempts.length === 0) return;
    const unfinished = await store.jobs.unfinishedAmong(attempts.map(([, id]) => id));
    for (const [controller, id] of attempts) if (!unfinished.includes(id)) controller.abort();
  }

  const stopListening = store.jobs.onEnded((id) => {
    for (const [controller, jobId] of running) if (jobId === id) controller.abort();
  });
  const queue = await store.openQueue(capabilities);
  for (const [family, counts] of slots) {
    await queue.work(family, counts.slots, handle, { slots: counts.quickSlots, limitMs: QUICK_LIMIT_MS });
  }
  const stopLooking = repeat(LOOK_FOR_ENDED_MS, abortEnded, (error) =>
    log.debug({ err: error }, "Could not look for cancelled jobs"),
  );

  return {
    async stop(graceSeconds) {
      stopping = true;
      const timer = setTimeout(() => {
        interrupted = true;
        for (const controller of running.keys()) controller.abort();
      }, graceSeconds * SECOND_MS);
      await queue.stop();
      clearTimeout(timer);
      stopListening();
      await stopLooking();
    },
  };
}

import { ConvertdError } from "../core/errors";
import { type OwnedWorker, startWorker, type WarmWorker, type WorkerSpec } from "./warm-worker";

export type PoolSpec = WorkerSpec & {
  jobsPerWorker: number;
  idleSeconds: number;
};

type Tidy = () => Promise<void>;

/** `afterwards` names work that nobody need wait for but the worker's next job. If it fails, the worker is ended. */
type Job<Result> = (worker: WarmWorker, afterwards: (tidy: Tidy) => void) => Promise<Result>;

/** Starts a worker whenever none is idle: the queue's slots are what bounds their number. */
export type WarmPool = {
  /** Lends a worker for one job. An abort kills it and throws the signal's reason. */
  use<Result>(signal: AbortSignal, job: Job<Result>): Promise<Result>;
  close(): Promise<void>;
};

type Member = { worker: OwnedWorker; jobs: number; idleTimer?: Timer; tidying?: Promise<void> };

/** Past this, a new worker is ready sooner. */
const TIDY_LIMIT_MS = 10_000;

/** A worker that turned an input down in good order is sound. After anything else its state is unknown. */
function leavesWorkerSound(error: unknown): boolean {
  return error instanceof ConvertdError && error.code !== "engine_failed";
}

export function createWarmPool(spec: PoolSpec): WarmPool {
  const members = new Set<Member>();
  const idle: Member[] = [];
  let closed = false;

  async function retire(member: Member): Promise<void> {
    clearTimeout(member.idleTimer);
    if (idle.includes(member)) idle.splice(idle.indexOf(member), 1);
    // A folder that cannot be removed now goes when the scratch area is next opened.
    await member.worker.stop().catch(() => undefined);
    members.delete(member);
  }

  async function acquire(): Promise<Member> {
    for (let member = idle.pop(); member; member = idle.pop()) {
      clearTimeout(member.idleTimer);
      await member.tidying;
      if (member.worker.isAlive()) return member;
      void retire(member);
    }
    if (closed) throw new ConvertdError("engine_failed", `${spec.name} has been stopped.`);
    const member = { worker: startWorker(spec), jobs: 0 };
    members.add(member);
    return member;
  }

  async function tidyUp(member: Member, tidy: Tidy): Promise<void> {
    const limit = setTimeout(() => void retire(member), TIDY_LIMIT_MS).unref();
    try {
      await tidy();
      await member.worker.wipe();
    } catch {
      await retire(member);
    } finally {
      clearTimeout(limit);
    }
  }

  async function release(member: Member, sound: boolean, tidy?: Tidy): Promise<void> {
    if (!sound || ++member.jobs >= spec.jobsPerWorker || !member.worker.isAlive()) return retire(member);
    if (tidy) member.tidying = tidyUp(member, tidy);
    else await tidyUp(member, async () => undefined);
    if (!member.worker.isAlive()) return;
    member.idleTimer = setTimeout(() => void retire(member), spec.idleSeconds * 1000).unref();
    idle.push(member);
  }

  return {
    async use(signal, job) {
      signal.throwIfAborted();
      const member = await acquire();
      const abort = (): void => void retire(member);
      signal.addEventListener("abort", abort);
      let sound = true;
      let tidy: Tidy | undefined;
      try {
        signal.throwIfAborted();
        return await job(member.worker, (work) => {
          tidy = work;
        });
      } catch (error) {
        sound = leavesWorkerSound(error);
        signal.throwIfAborted();
        throw error;
      } finally {
        signal.removeEventListener("abort", abort);
        await release(member, sound, tidy);
      }
    },

    async close() {
      closed = true;
      await Promise.all([...members].map(retire));
    },
  };
}

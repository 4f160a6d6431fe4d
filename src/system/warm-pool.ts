import { ConvertdError } from "../core/errors";
import { type OwnedWorker, startWorker, type WarmWorker, type WorkerSpec } from "./warm-worker";

export type PoolSpec = WorkerSpec & {
  jobsPerWorker: number;
  idleSeconds: number;
};

/** Starts a worker whenever none is idle: the queue's slots are what bounds their number. */
export type WarmPool = {
  /** Lends a worker for one job. An abort kills it and throws the signal's reason. */
  use<Result>(signal: AbortSignal, job: (worker: WarmWorker) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
};

type Member = { worker: OwnedWorker; jobs: number; idleTimer?: Timer };

/** A worker that turned an input down in good order is sound. After anything else its state is unknown. */
function leavesWorkerSound(error: unknown): boolean {
  return error instanceof ConvertdError && error.code !== "engine_failed";
}

export function createWarmPool(spec: PoolSpec): WarmPool {
  const members = new Set<Member>();
  const idle: Member[] = [];

  async function retire(member: Member): Promise<void> {
    clearTimeout(member.idleTimer);
    if (idle.includes(member)) idle.splice(idle.indexOf(member), 1);
    // A folder that cannot be removed now goes when the scratch area is next opened.
    await member.worker.stop().catch(() => undefined);
    members.delete(member);
  }

  function acquire(): Member {
    for (let member = idle.pop(); member; member = idle.pop()) {
      clearTimeout(member.idleTimer);
      if (member.worker.isAlive()) return member;
      void retire(member);
    }
    const member = { worker: startWorker(spec), jobs: 0 };
    members.add(member);
    return member;
  }

  async function release(member: Member, sound: boolean): Promise<void> {
    if (!sound || ++member.jobs >= spec.jobsPerWorker || !member.worker.isAlive()) return retire(member);
    try {
      await member.worker.wipe();
    } catch {
      return retire(member);
    }
    member.idleTimer = setTimeout(() => void retire(member), spec.idleSeconds * 1000).unref();
    idle.push(member);
  }

  return {
    async use(signal, job) {
      signal.throwIfAborted();
      const member = acquire();
      const abort = (): void => void retire(member);
      signal.addEventListener("abort", abort);
      let sound = true;
      try {
        return await job(member.worker);
      } catch (error) {
        sound = leavesWorkerSound(error);
        signal.throwIfAborted();
        throw error;
      } finally {
        signal.removeEventListener("abort", abort);
        await release(member, sound);
      }
    },

    async close() {
      await Promise.all([...members].map(retire));
    },
  };
}

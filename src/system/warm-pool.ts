import { ConvertdError } from "../core/errors";
import { QUICK_LIMIT_MS } from "../core/work-class";
import { accountOfJob, isInLongJob, isSharedByAccounts } from "./priority";
import { type OwnedWorker, startWorker, type WarmWorker, type WorkerSpec } from "./warm-worker";

/** For an engine that is slow to start. One more worker is kept warm for quick jobs, where they might find none. */
export type Spare = {
  /** No spare is started if the pool has this many workers. */
  maxWorkers: number;
  /** Resolves once the worker could begin a job at once. */
  warmUp(worker: WarmWorker): Promise<unknown>;
};

export type PoolSpec = WorkerSpec & {
  jobsPerWorker: number;
  idleSeconds: number;
  spare?: Spare;
};

type CleanUp = () => Promise<unknown>;

/**
 * A job may pass a clean-up to `afterwards`. It runs once the job has returned, and only the worker's next job waits for
 * it. If it fails, the worker is ended.
 */
type Job<Result> = (worker: WarmWorker, afterwards: (cleanUp: CleanUp) => void) => Promise<Result>;

/** Starts a worker whenever none is idle: the queue's slots and quick room limit how many there are. */
export type WarmPool = {
  /** Lends a worker for one job. An abort kills it and throws the signal's reason. */
  use<Result>(signal: AbortSignal, job: Job<Result>): Promise<Result>;
  /** Says that a job is likely to come. It starts a worker only if there is none, and never throws. */
  warm(): void;
  /** From now on there is always a worker: it does not end when idle, and another starts when it has ended. */
  keepWarm(): void;
  close(): Promise<void>;
};

type PooledWorker = { worker: OwnedWorker; jobs: number; idleTimer?: Timer; ready?: Promise<void> };

/** A clean-up that takes longer than this is given up, because starting a new worker is quicker. */
const CLEAN_UP_LIMIT_MS = 10_000;
/** A start may be slow on a machine that is booting, and another would be no quicker. */
const WARM_UP_LIMIT_MS = 60_000;
/** The pause before a kept worker is replaced. It doubles until one has done a job, in case the engine cannot start. */
const RESTART_PAUSE_MS = { first: 50, longest: 30_000 };
/** A small file can be a long job. One that holds a worker for this long is treated as such here, before it overruns. */
const LONG_HOLD_MS = 1000;

/** A worker that only refused a bad input can be used again. After any other error, its state is unknown. */
function leavesWorkerUsable(error: unknown): boolean {
  return error instanceof ConvertdError && error.code !== "engine_failed";
}

export function createWarmPool(spec: PoolSpec): WarmPool {
  const members = new Set<PooledWorker>();
  const idle: PooledWorker[] = [];
  /** Each with the account of its job. */
  const heldByLongJobs = new Map<PooledWorker, string | undefined>();
  let closed = false;
  let isKept = false;
  let restart: Timer | undefined;
  let restartPauseMs = RESTART_PAUSE_MS.first;

  const living = (): PooledWorker[] => [...members].filter(({ worker }) => worker.isAlive());

  function addMember(): PooledWorker {
    const member = { worker: startWorker(spec), jobs: 0 };
    members.add(member);
    void member.worker.exited.then(() => {
      if (idle.includes(member)) void retire(member);
    });
    return member;
  }

  function endUnlessKept(member: PooledWorker): void {
    const staysWarm = isKept && living().length === 1 && !member.worker.priority.isStuckBehind();
    if (staysWarm) member.idleTimer?.refresh();
    else void retire(member);
  }

  function makeIdle(member: PooledWorker): void {
    member.idleTimer = setTimeout(() => endUnlessKept(member), spec.idleSeconds * 1000).unref();
    idle.push(member);
  }

  async function retire(member: PooledWorker): Promise<void> {
    clearTimeout(member.idleTimer);
    if (idle.includes(member)) idle.splice(idle.indexOf(member), 1);
    // A folder that cannot be removed now goes when the scratch area is next opened.
    await member.worker.stop().catch(() => undefined);
    members.delete(member);
    restartIfKept();
  }

  function restartIfKept(): void {
    if (!isKept || closed || restart || living().length > 0) return;
    restart = setTimeout(() => {
      restart = undefined;
      restartPauseMs = Math.min(2 * restartPauseMs, RESTART_PAUSE_MS.longest);
      startIfNone();
    }, restartPauseMs).unref();
  }

  function startIfNone(): void {
    if (!closed && living().length === 0) startAhead();
    restartIfKept();
  }

  function startAhead(): void {
    const { spare } = spec;
    try {
      const member = addMember();
      if (spare) member.ready = getReady(member, () => spare.warmUp(member.worker), WARM_UP_LIMIT_MS);
      makeIdle(member);
      // Jobs take from the end, and should get a worker that is warm already.
      idle.unshift(...idle.splice(-1));
    } catch {
      // The job that needs a worker will start one, and report why that fails.
    }
  }

  /** Workers that are stuck at a long job's priority are left to long jobs, which take them first. */
  function takeIdle(isLong: boolean): PooledWorker | undefined {
    const suited = idle.findLastIndex(({ worker }) => worker.priority.isStuckBehind() === isLong);
    return suited >= 0 ? idle.splice(suited, 1)[0] : idle.pop();
  }

  /** An account whose last job is still holding a worker has probably sent another such job. */
  function isLikelyLong(): boolean {
    const accountId = accountOfJob();
    return isInLongJob() || (accountId !== undefined && [...heldByLongJobs.values()].includes(accountId));
  }

  /** A long job hardly notices a start, so it leaves the last warm worker to quick jobs if there is room for another. */
  function keepsLastWorkerWarm(): boolean {
    const [only] = idle;
    if (!spec.spare || closed || !only || idle.length > 1) return false;
    return members.size < spec.spare.maxWorkers && only.worker.isAlive() && !only.worker.priority.isStuckBehind();
  }

  async function waitUntilReady(member: PooledWorker, signal: AbortSignal): Promise<void> {
    const abort = (): void => void retire(member);
    signal.addEventListener("abort", abort);
    await member.ready;
    signal.removeEventListener("abort", abort);
    signal.throwIfAborted();
  }

  async function acquire(signal: AbortSignal): Promise<PooledWorker> {
    const isLong = isInLongJob();
    if (isLikelyLong() && keepsLastWorkerWarm()) return addMember();
    for (let member = takeIdle(isLong); member; member = takeIdle(isLong)) {
      clearTimeout(member.idleTimer);
      await waitUntilReady(member, signal);
      const isTooSlow = !isLong && member.worker.priority.isStuckBehind();
      if (member.worker.isAlive() && !isTooSlow) return member;
      void retire(member);
    }
    if (closed) throw new ConvertdError("engine_failed", `${spec.name} has been stopped.`);
    return addMember();
  }

  /** The next job waits for this. A worker that fails at it, or takes too long, is ended. */
  async function getReady(member: PooledWorker, cleanUp: CleanUp, limitMs = CLEAN_UP_LIMIT_MS): Promise<void> {
    const limit = setTimeout(() => void retire(member), limitMs).unref();
    try {
      await cleanUp();
      await member.worker.wipe();
    } catch {
      await retire(member);
    } finally {
      clearTimeout(limit);
    }
  }

  async function release(member: PooledWorker, isUsable: boolean, cleanUp?: CleanUp): Promise<void> {
    if (isUsable) restartPauseMs = RESTART_PAUSE_MS.first;
    if (!isUsable || ++member.jobs >= spec.jobsPerWorker || !member.worker.isAlive()) return retire(member);
    if (cleanUp) member.ready = getReady(member, cleanUp);
    else await getReady(member, async () => undefined);
    if (member.worker.isAlive()) makeIdle(member);
    else await retire(member);
  }

  function needsSpare(forQuickJobs: number): boolean {
    if (heldByLongJobs.size > 0) return forQuickJobs === 0;
    // Any job may turn out long, and a spare started only then would come too late for another account's job.
    return forQuickJobs === 1 && isSharedByAccounts();
  }

  function startSpareIfNeeded(): void {
    const { spare } = spec;
    if (!spare || closed) return;
    const servesQuickJobs = (member: PooledWorker): boolean =>
      !heldByLongJobs.has(member) && !member.worker.priority.isStuckBehind();
    if (living().length < spare.maxWorkers && needsSpare(living().filter(servesQuickJobs).length)) startAhead();
  }

  function noteHeldByLongJob(member: PooledWorker): void {
    heldByLongJobs.set(member, accountOfJob());
    startSpareIfNeeded();
  }

  return {
    async use(signal, job) {
      signal.throwIfAborted();
      const member = await acquire(signal);
      const abort = (): void => void retire(member);
      signal.addEventListener("abort", abort);
      const restorePriority = member.worker.priority.lend();
      if (isInLongJob()) noteHeldByLongJob(member);
      // A worker's first job also waits for the engine to start.
      const longAfterMs = member.jobs === 0 && !member.ready ? QUICK_LIMIT_MS : LONG_HOLD_MS;
      const overrun = spec.spare && setTimeout(() => noteHeldByLongJob(member), longAfterMs).unref();
      let isUsable = true;
      let cleanUp: CleanUp | undefined;
      try {
        signal.throwIfAborted();
        return await job(member.worker, (work) => {
          cleanUp = work;
        });
      } catch (error) {
        isUsable = leavesWorkerUsable(error);
        signal.throwIfAborted();
        throw error;
      } finally {
        signal.removeEventListener("abort", abort);
        clearTimeout(overrun);
        heldByLongJobs.delete(member);
        restorePriority();
        await release(member, isUsable, cleanUp);
        startSpareIfNeeded();
      }
    },

    warm() {
      idle.at(-1)?.idleTimer?.refresh();
      startIfNone();
    },

    keepWarm() {
      isKept = true;
      startIfNone();
    },

    async close() {
      closed = true;
      clearTimeout(restart);
      await Promise.all([...members].map(retire));
    },
  };
}

import type { Family } from "../core/families";
import type { Log } from "../core/log";
import type { Job } from "../core/records";
import type { JobHandler, QuickRoom } from "../core/store";
import { SECOND_MS } from "../core/units";
import { advanceMs, markLong } from "./claims";
import type { Database } from "./database";
import { findNextJob, nextRunAt, type Vacancy } from "./queue-order";
import { accountsKeptOut, hasFreeQuickSlot, hasFreeSlot, type Seat, seatToVacate } from "./seats";
import { chargeShare } from "./shares";

/** Runs one family's jobs on this machine. */
export type Lane = { stop(): Promise<void> };

export type LaneSettings = {
  database: Database;
  log: Log;
  family: Family;
  slots: number;
  room: QuickRoom | undefined;
  installed?: Vacancy["installed"];
  /** The longest that it goes without looking at the queue. */
  pollMs: number;
  claim(vacancy: Vacancy): Promise<Job | undefined>;
  handler: JobHandler;
};

type TakenSeat = Seat & {
  eviction: AbortController;
  /** The account has been charged for the job up to this reading of `performance.now()`. */
  paidUntil: number;
};

/** Less than this is left to add up, so that a running job does not cost a write with every claim. */
const LEAST_CHARGE_MS = SECOND_MS;

export function startLane(settings: LaneSettings): Lane {
  const { database, log, family, slots, room, installed, pollMs, claim, handler } = settings;
  const capacity = { slots, quickSlots: room?.slots ?? 0 };
  /** In the order in which they were taken. */
  const seats: TakenSeat[] = [];
  const handlers = new Set<Promise<void>>();
  /** The time that each account has used, and not yet been charged. */
  const owedMs = new Map<string, number>();
  let stopped = false;
  let timer: Timer | undefined;
  let filling: Promise<void> = Promise.resolve();
  let isFillScheduled = false;

  function noteTimeUsed(seat: TakenSeat, leastMs: number): void {
    const unpaidMs = performance.now() - seat.paidUntil;
    if (unpaidMs < leastMs) return;
    seat.paidUntil += unpaidMs;
    owedMs.set(seat.job.accountId, (owedMs.get(seat.job.accountId) ?? 0) + unpaidMs);
  }

  async function chargeTimeUsed(): Promise<void> {
    for (const seat of seats) noteTimeUsed(seat, LEAST_CHARGE_MS);
    const owed = [...owedMs];
    if (owed.length === 0) return;
    owedMs.clear();
    await database.writeWithoutFlush(async ({ db }) => {
      for (const [accountId, ms] of owed) await chargeShare(db, { accountId, family }, ms);
    });
  }

  function vacate(seat: TakenSeat): void {
    if (!seats.includes(seat)) return;
    seats.splice(seats.indexOf(seat), 1);
    noteTimeUsed(seat, 1);
    setImmediate(wake);
  }

  async function treatAsLong(seat: TakenSeat): Promise<void> {
    // Should the write fail, the job is found out again on its next attempt.
    await database.writeWithoutFlush(({ db }) => markLong(db, seat.job.id)).catch(() => undefined);
    seat.isQuick = false;
    wake();
  }

  function start(job: Job, isInQuickRoom: boolean): void {
    const isQuick = job.workClass === "quick";
    const eviction = new AbortController();
    const seat = { job, isInQuickRoom, isQuick, eviction, paidUntil: performance.now() + advanceMs(job) };
    seats.push(seat);
    const limit = isQuick && room ? setTimeout(() => void treatAsLong(seat), room.limitMs) : undefined;

    // No more jobs than there are slots may be storing their results without one. Otherwise slow storage would let
    // finished results pile up without limit.
    function free(): void {
      if (handlers.size - seats.length >= slots) return;
      clearTimeout(limit);
      vacate(seat);
    }
    const handled = handler(job, { free, evicted: eviction.signal })
      .catch((error) => log.error({ err: error, job: job.id }, "A job's handler failed"))
      .finally(() => {
        handlers.delete(handled);
        clearTimeout(limit);
        vacate(seat);
      });
    handlers.add(handled);
  }

  /** A read comes first, because in a cluster every write waits for the others. */
  async function hasJobFor(vacancy: Vacancy): Promise<boolean> {
    return !stopped && (await database.read((db) => findNextJob(db, vacancy))) !== undefined;
  }

  async function tryToStart(vacancy: Vacancy): Promise<boolean> {
    const job = (await hasJobFor(vacancy)) ? await claim(vacancy) : undefined;
    if (job) start(job, vacancy.quickExcept !== undefined);
    return job !== undefined;
  }

  async function fillSlots(): Promise<void> {
    while (hasFreeSlot(seats, capacity)) {
      if (await tryToStart({ family, installed, now: Date.now() })) continue;
      // Nobody waits for this slot, so a job may leave the quick room for it without jumping the queue.
      const guest = seats.find((seat) => seat.isInQuickRoom);
      if (!guest) return;
      guest.isInQuickRoom = false;
    }
  }

  async function fillQuickRoom(): Promise<void> {
    const vacancy = (): Vacancy => ({ family, installed, now: Date.now(), quickExcept: accountsKeptOut(seats) });
    while (!hasFreeSlot(seats, capacity)) {
      if (!hasFreeQuickSlot(seats, capacity)) {
        const overrun = seatToVacate(seats);
        if (overrun && (await hasJobFor(vacancy()))) overrun.eviction.abort();
        return;
      }
      if (!(await tryToStart(vacancy()))) return;
    }
  }

  /** Returns how long to sleep, unless a new job or a freed slot wakes it first. */
  async function fill(): Promise<number> {
    const began = Date.now();
    await chargeTimeUsed();
    await fillSlots();
    await fillQuickRoom();
    const runAt = await database.read((db) => nextRunAt(db, family, began));
    return Math.min(pollMs, (runAt ?? Infinity) - Date.now());
  }

  function wake(): void {
    if (isFillScheduled || stopped) return;
    isFillScheduled = true;
    filling = filling.then(async () => {
      isFillScheduled = false;
      const sleepMs = await fill().catch((error) => {
        log.error({ err: error, family }, "Could not claim a job");
        return SECOND_MS;
      });
      clearTimeout(timer);
      if (!stopped) timer = setTimeout(wake, Math.max(1, sleepMs));
    });
  }

  const stopListening = database.listen("queued", (queued) => queued === family && wake());
  wake();

  return {
    async stop() {
      stopped = true;
      stopListening();
      await filling;
      clearTimeout(timer);
      await Promise.all(handlers);
    },
  };
}

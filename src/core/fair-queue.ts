import { ConvertdError } from "./errors";

/** For whom a piece of work waits. */
export type Turn = {
  accountId: string;
  /** Once it aborts, work that is still waiting leaves the queue. Work that has started goes on. */
  leave?: AbortSignal;
  /** Is called when the waiting is over. */
  onStart?(): void;
};

/** For a command or a check, which has the queue to itself. */
export const ONLY_CALLER: Turn = { accountId: "" };

export type FairLimits = {
  slots: number;
  /** Further slots, each for the small work of an account that has no other small work running. */
  spareSlots: number;
  /** The most that one account may run. Its large work leaves one of these to its small work. */
  perAccount: number;
};

export type FairQueue = {
  run<Result>(turn: Turn, size: Size, work: () => Promise<Result>): Promise<Result>;
  /** Fails all the work that has not started. */
  failWaiting(error: unknown): void;
};

type Size = "small" | "large";

type Waiter = { size: Size; arrival: number; start(isSpare: boolean): void; fail(error: unknown): void };

type Account = { waiting: Record<Size, Set<Waiter>>; running: Record<Size, number>; lastStart: number };

function runningOf({ running }: Account): number {
  return running.small + running.large;
}

function firstOf(waiters: Set<Waiter>): Waiter | undefined {
  return waiters.values().next().value;
}

function leftQueue({ reason }: AbortSignal): unknown {
  return reason instanceof ConvertdError ? reason : new ConvertdError("cancelled", "The request was given up.");
}

/** A free slot goes to the account that runs the least, and among equals to the one that was served longest ago. */
export function createFairQueue({ slots, spareSlots, perAccount }: FairLimits): FairQueue {
  const accounts = new Map<string, Account>();
  const taken = { usual: 0, spare: 0 };
  let clock = 0;

  /** The account's oldest work that may start now. */
  function nextOf(account: Account): Waiter | undefined {
    const { waiting, running } = account;
    if (runningOf(account) >= perAccount) return undefined;
    const hasSlot = taken.usual < slots;
    const hasSpareSlot = taken.spare < spareSlots && running.small === 0;
    const small = hasSlot || hasSpareSlot ? firstOf(waiting.small) : undefined;
    const large = hasSlot && running.large < perAccount - 1 ? firstOf(waiting.large) : undefined;
    return small && large && large.arrival < small.arrival ? large : (small ?? large);
  }

  function startWhatFits(): void {
    for (;;) {
      const ready = [...accounts.values()].filter(nextOf);
      const [account] = ready.sort((a, b) => runningOf(a) - runningOf(b) || a.lastStart - b.lastStart);
      const waiter = account && nextOf(account);
      if (!waiter) return;
      const isSpare = taken.usual >= slots;
      taken[isSpare ? "spare" : "usual"]++;
      account.waiting[waiter.size].delete(waiter);
      account.running[waiter.size]++;
      account.lastStart = ++clock;
      waiter.start(isSpare);
    }
  }

  function accountOf(id: string): Account {
    const account = accounts.get(id) ?? {
      waiting: { small: new Set(), large: new Set() },
      running: { small: 0, large: 0 },
      // A newcomer goes behind those who wait already, so that a stream of newcomers starves nobody.
      lastStart: ++clock,
    };
    accounts.set(id, account);
    return account;
  }

  function forgetIfIdle(id: string, account: Account): void {
    if (runningOf(account) + account.waiting.small.size + account.waiting.large.size === 0) accounts.delete(id);
  }

  /** Resolves to whether the slot is a spare one. */
  function takeSlot({ accountId, leave }: Turn, account: Account, size: Size): Promise<boolean> {
    const { promise, resolve, reject } = Promise.withResolvers<boolean>();
    const waiter: Waiter = { size, arrival: ++clock, start: resolve, fail };
    function fail(error: unknown): void {
      if (!account.waiting[size].delete(waiter)) return;
      forgetIfIdle(accountId, account);
      reject(error);
    }
    account.waiting[size].add(waiter);
    startWhatFits();
    if (!leave) return promise;
    const giveUp = (): void => fail(leftQueue(leave));
    if (leave.aborted) giveUp();
    leave.addEventListener("abort", giveUp);
    return promise.finally(() => leave.removeEventListener("abort", giveUp));
  }

  return {
    async run(turn, size, work) {
      const account = accountOf(turn.accountId);
      const isSpare = await takeSlot(turn, account, size);
      try {
        turn.onStart?.();
        return await work();
      } finally {
        taken[isSpare ? "spare" : "usual"]--;
        account.running[size]--;
        forgetIfIdle(turn.accountId, account);
        startWhatFits();
      }
    },

    failWaiting(error) {
      for (const { waiting } of accounts.values()) {
        for (const waiter of [...waiting.small, ...waiting.large]) waiter.fail(error);
      }
    },
  };
}

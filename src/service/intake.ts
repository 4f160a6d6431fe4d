import { MB } from "../core/units";
import { requireAdmissible } from "./admission";
import type { Caller, Context, Intake } from "./context";
import { storageLimitReached, tooManyUploads } from "./files";

// A form's files wait on the server's own disk until the form ends. An intake refuses a form before that if it could
// not be accepted anyway, and keeps the files that one account is sending to this server within its storage quota.

export type IntakeRequest = {
  /** Whether it will queue a job, and not only store a file. */
  converts: boolean;
  idempotencyKey: string | null;
};

type Arrival = {
  idempotencyKey: string | null;
  /** A repeat gets the first request's answer, and so stores and costs nothing. */
  isRepeat: boolean;
  /** What it has announced or sent, and the store does not count yet. */
  bytes: number;
  ended: Promise<void>;
};

/** How far a body of unknown length may grow before the account's stored bytes are read again. */
const RECOUNT_BYTES = 4 * MB;

/** By account, and then oldest first. */
const ARRIVING = new WeakMap<Context["store"], Map<string, Set<Arrival>>>();

function bytesOf(arrivals: Arrival[]): number {
  return arrivals.reduce((sum, { bytes }) => sum + bytes, 0);
}

/** It must be disposed of when the request ends. */
export function openIntake(context: Context, caller: Caller, { converts, idempotencyKey }: IntakeRequest): Intake {
  const { store, policy } = context;
  const { id: accountId, tier } = caller.account;
  const quota = policy.tiers[tier].max_stored_mb * MB || Number.POSITIVE_INFINITY;
  const byAccount = ARRIVING.get(store) ?? new Map<string, Set<Arrival>>();
  const arrivals = byAccount.get(accountId) ?? new Set<Arrival>();
  ARRIVING.set(store, byAccount.set(accountId, arrivals));

  const isRepeat = idempotencyKey !== null && [...arrivals].some((other) => other.idempotencyKey === idempotencyKey);
  const { promise: ended, resolve: end } = Promise.withResolvers<void>();
  const arrival: Arrival = { idempotencyKey, isRepeat, bytes: 0, ended };
  arrivals.add(arrival);
  let hasBegun = false;
  let counted = { storedBytes: 0, atBytes: 0 };

  async function begin(bytes: number): Promise<void> {
    hasBegun = true;
    if (idempotencyKey !== null) arrival.isRepeat ||= !!(await store.idempotency.get(accountId, idempotencyKey));
    if (arrival.isRepeat) return;
    if (converts) await requireAdmissible(context, caller);
    const { openUploads, storedBytes } = await store.uploads.usage(accountId);
    if (openUploads >= policy.limits.open_uploads) throw tooManyUploads(policy);
    counted = { storedBytes, atBytes: bytes };
  }

  function fits(bytes: number): boolean {
    const others = [...arrivals].filter((other) => other !== arrival && !other.isRepeat);
    return counted.storedBytes + bytesOf(others) + bytes <= quota;
  }

  async function takeRoom(bytes: number): Promise<void> {
    if (bytes - counted.atBytes >= RECOUNT_BYTES || !fits(bytes)) {
      counted = { storedBytes: (await store.uploads.usage(accountId)).storedBytes, atBytes: bytes };
    }
    // Nothing is awaited from here on, so two requests cannot both be given the same room. One that is refused gives up
    // its share at once, which lets the others go on.
    const hasRoom = fits(bytes);
    arrival.bytes = hasRoom ? bytes : 0;
    if (!hasRoom) throw storageLimitReached(policy, caller);
  }

  /** A repeat is never refused, but it waits while earlier ones hold as many bytes as the quota. */
  async function waitForEarlierRepeats(bytes: number): Promise<void> {
    arrival.bytes = bytes;
    while (true) {
      const repeats = [...arrivals].filter((other) => other.isRepeat);
      const earlier = repeats.slice(0, repeats.indexOf(arrival));
      if (earlier.length === 0 || bytesOf(earlier) + bytes <= quota) return;
      await Promise.race(earlier.map((other) => other.ended));
    }
  }

  return {
    async makeRoom(bytes) {
      if (!hasBegun) await begin(bytes);
      if (bytes <= arrival.bytes) return;
      await (arrival.isRepeat ? waitForEarlierRepeats(bytes) : takeRoom(bytes));
    },
    handOver(bytes) {
      arrival.bytes = Math.max(0, arrival.bytes - bytes);
    },
    [Symbol.dispose]() {
      arrivals.delete(arrival);
      if (arrivals.size === 0) byAccount.delete(accountId);
      end();
    },
  };
}

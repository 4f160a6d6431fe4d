import type { Delivery } from "./webhooks";

// A lane holds one account's deliveries to one receiver. Each has senders of its own, so none waits for another.

/** A lane with pending deliveries, and when the first of them is due. */
export type Lane = { lane: string; nextAt: number };

export type LaneShare = { lane: string; count: number };

const SENDERS_OF_LANE = 16;
/** An account or a server with this many requests under way gives a lane only its first sender. */
const BUSY_ACCOUNT = 32;
const BUSY_SERVER = 256;
/** This keeps one account from using up the server's sockets. */
const SENDERS_OF_ACCOUNT = 128;

/** The operator's list bounds the hosts but not the ports. Folding them keeps the list of lanes quick to read. */
const LANES_OF_HOST = 1021;

export function laneOf({ accountId, url }: Pick<Delivery, "accountId" | "url">): string {
  const receiver = URL.parse(url);
  const port = Number(receiver?.port || (receiver?.protocol === "https:" ? 443 : 80));
  return `${accountId} ${receiver?.hostname ?? ""} ${port % LANES_OF_HOST}`;
}

function accountOf(lane: string): string {
  return lane.split(" ", 1)[0] ?? "";
}

/**
 * Says how many deliveries each lane may start now, and when a lane that has room is next due.
 * `underWay` names the lane of each request that has not ended.
 */
export function shareSenders(
  lanes: readonly Lane[],
  underWay: readonly string[],
  now: number,
): { shares: LaneShare[]; nextAt: number } {
  const ofLane = new Map<string, number>();
  const ofAccount = new Map<string, number>();
  let total = 0;
  function take(lane: string, count: number): void {
    ofLane.set(lane, (ofLane.get(lane) ?? 0) + count);
    ofAccount.set(accountOf(lane), (ofAccount.get(accountOf(lane)) ?? 0) + count);
    total += count;
  }
  function roomIn(lane: string): number {
    const inLane = ofLane.get(lane) ?? 0;
    const inAccount = ofAccount.get(accountOf(lane)) ?? 0;
    const first = inLane === 0 && inAccount < SENDERS_OF_ACCOUNT ? 1 : 0;
    return Math.max(first, Math.min(SENDERS_OF_LANE - inLane, BUSY_ACCOUNT - inAccount, BUSY_SERVER - total));
  }

  for (const lane of underWay) take(lane, 1);
  const shares: LaneShare[] = [];
  let nextAt = Number.POSITIVE_INFINITY;
  for (const { lane, nextAt: dueAt } of lanes.toSorted((a, b) => a.nextAt - b.nextAt)) {
    const count = roomIn(lane);
    if (dueAt > now) {
      if (count > 0) nextAt = Math.min(nextAt, dueAt);
    } else if (count > 0) {
      shares.push({ lane, count });
      take(lane, count);
    }
  }
  return { shares, nextAt };
}

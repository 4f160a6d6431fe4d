import { hostname } from "node:os";
import type { Weaknesses } from "../core/console-store";
import { newId } from "../core/ids";
import type { Log } from "../core/log";
import { repeat } from "../core/repeat";
import type { Store } from "../core/store";
import { MINUTE_MS, SECOND_MS } from "../core/units";
import type { NodeWeaknesses } from "../http/console/admin-overview";
import type { Node } from "./cluster";

const REPORT_PAUSE_MS = 15 * SECOND_MS;
/** A node that was killed could not withdraw its report, which counts for this long. */
const REPORT_LASTS_MS = MINUTE_MS;

export type WeaknessWatch = { all(): Promise<NodeWeaknesses[]>; stop(): Promise<void> };

function isWeak({ unscanned, unsandboxed }: Weaknesses): boolean {
  return unscanned !== null || unsandboxed !== null;
}

export function ownWeaknesses(read: () => Weaknesses): WeaknessWatch {
  return { all: async () => [{ ...read(), name: null }].filter(isWeak), stop: async () => undefined };
}

/** Each node has its own config and machine, so it tells the others through the database while it is weak. */
export function clusterWeaknesses(
  { weakNodes }: Store,
  { role }: Node,
  read: () => Weaknesses,
  log: Log,
): WeaknessWatch {
  const id = newId();
  const name = role === "all" ? hostname() : `${hostname()} (${role})`;
  let isReported = false;

  async function withdraw(): Promise<void> {
    if (isReported) await weakNodes.withdraw(id);
    isReported = false;
  }
  async function report(): Promise<void> {
    const own = read();
    if (!isWeak(own)) return withdraw();
    isReported = true;
    await weakNodes.report({ ...own, id, name, seenAt: Date.now() }, Date.now() - REPORT_LASTS_MS);
  }
  const failed = (error: unknown): void => log.debug({ err: error }, "Could not report this node's weaknesses");
  const stopReporting = repeat(REPORT_PAUSE_MS, report, failed);
  return {
    all: () => weakNodes.seenSince(Date.now() - REPORT_LASTS_MS),
    stop: () => stopReporting().then(withdraw).catch(failed),
  };
}

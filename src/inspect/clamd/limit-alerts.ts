import { askScan, type Daemon } from "./protocol";
import { exceededLimit, threatIn } from "./reply";

/** Deeper than the largest MaxRecursion that clamd accepts, which is 100. */
const PROBE_DEPTH = 110;

/**
 * Whether clamd says so when it stops at a limit. Without `AlertExceedsMax yes` it answers OK instead, and no
 * command reveals its settings, so this sends it a small harmless file that is certain to exceed one.
 */
export async function alertsOnLimits(daemon: Daemon, signal?: AbortSignal): Promise<boolean> {
  let probe = new TextEncoder().encode("convertd checks whether AlertExceedsMax is on.\n");
  for (let depth = 0; depth < PROBE_DEPTH; depth++) probe = Bun.gzipSync(probe, { level: 0 });
  async function* stream(): AsyncGenerator<Uint8Array> {
    yield probe;
  }
  const reply = await askScan(daemon, { size: probe.length, stream }, signal);
  if (reply.endsWith("ERROR")) threatIn(reply);
  return exceededLimit(reply) !== null;
}

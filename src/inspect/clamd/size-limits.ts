import { MB } from "../../core/units";
import { askScan, askToStream, type Daemon } from "./protocol";
import { exceededLimit, threatIn } from "./reply";

/** A setting of clamd.conf, and the largest file that it lets through. */
export type SizeLimit = { setting: string; mb: number };

const TAR_BLOCK = 512;
const FIRST_WAIT_SECONDS = 1;
const SEARCH_WAIT_SECONDS = 0.25;

/** A tar whose one member claims a size and holds almost nothing. clamd checks the claim against its limits. */
function tarClaiming(size: number): Buffer {
  const tar = Buffer.alloc(4 * TAR_BLOCK);
  tar.write("convertd-checks-the-size-limit");
  tar.write(["0000644", "0000000", "0000000", size.toString(8).padStart(11, "0"), "00000000000"].join("\0"), 100);
  tar.write("        0", 148);
  tar.write("ustar\u000000", 257);
  const checksum = tar.reduce((sum, byte) => sum + byte, 0);
  tar.write(`${checksum.toString(8).padStart(6, "0")}\0`, 148);
  return tar;
}

async function scanLimitAt(daemon: Daemon, mb: number): Promise<string | null> {
  // The tar's own bytes count towards MaxScanSize.
  const tar = tarClaiming(mb * MB - 16 * TAR_BLOCK);
  async function* stream(): AsyncGenerator<Uint8Array> {
    yield tar;
  }
  const reply = await askScan(daemon, { size: tar.length, stream });
  if (reply.endsWith("ERROR")) threatIn(reply);
  return exceededLimit(reply);
}

/** Finds by halving the largest size that passes. `limitAt` names the setting that a size exceeds, if any. */
async function findLimit(wantedMb: number, limitAt: (mb: number) => Promise<string | null>): Promise<SizeLimit[]> {
  let setting = await limitAt(wantedMb);
  if (setting === null) return [];
  let passes = 0;
  let fails = wantedMb;
  while (fails - passes > 1) {
    const middle = Math.floor((passes + fails) / 2);
    const exceeded = await limitAt(middle);
    if (exceeded === null) {
      passes = middle;
    } else {
      fails = middle;
      setting = exceeded;
    }
  }
  return [{ setting, mb: passes }];
}

/**
 * The limits that lie below `wantedMb`, found with a few kilobytes. Only StreamMaxLength shows without
 * AlertExceedsMax, and of MaxFileSize and MaxScanSize only the lower.
 */
export async function sizeLimitsBelow(daemon: Daemon, wantedMb: number): Promise<SizeLimit[]> {
  async function streamLimitAt(mb: number): Promise<string | null> {
    const timeoutSeconds = mb === wantedMb ? FIRST_WAIT_SECONDS : SEARCH_WAIT_SECONDS;
    return exceededLimit(await askToStream({ ...daemon, timeoutSeconds }, mb * MB));
  }
  const found = await Promise.all([
    findLimit(wantedMb, streamLimitAt),
    findLimit(wantedMb, (mb) => scanLimitAt(daemon, mb)),
  ]);
  return found.flat();
}

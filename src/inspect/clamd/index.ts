import { messageOf } from "../../core/errors";
import { createFairQueue, type FairLimits, ONLY_CALLER } from "../../core/fair-queue";
import type { Scanner, Verdict } from "../../core/inspection";
import type { Log } from "../../core/log";
import type { ByteSource } from "../../core/storage";
import { MB, MINUTE_MS, SECOND_MS } from "../../core/units";
import { measureMachine } from "../../system/machine";
import { askWhileBusy, isBusy } from "./busy";
import { alertsOnLimits } from "./limit-alerts";
import { askScan, askVersion, type Daemon } from "./protocol";
import { incomplete, threatIn } from "./reply";

export type ScannerSettings = {
  mode: "auto" | "required" | "off";
  /** A socket path or `host:port`; empty when the operator configured none. */
  address: string;
  defaultAddress: string;
  timeoutSeconds: number;
  /** Whether clamd has ever answered this data directory. */
  hasAnswered: boolean;
  rememberAnswered(): Promise<void>;
  log: Log;
};

const CLAMD_MAX_BYTES = 2_147_483_645;
/** Debian's MaxFileSize, the lowest of the usual defaults. */
export const ASSUMED_MAX_FILE_MB = 25;
const VERSION_CACHE_MS = SECOND_MS;
const VERSION_BUSY_SECONDS = 5;
const LARGE_FILE_BYTES = 4 * MB;

/** Ten scans in all, because clamd has ten threads by default, and serves any more in the order of their arrival. */
function scanLimits(): FairLimits {
  return { slots: 8, spareSlots: 2, perAccount: Math.min(Math.max(measureMachine().cores, 4), 7) };
}

const NO_SCANNER: Scanner = {
  signatures: async () => null,
  weakness: () => 'the config says antivirus.mode = "off"',
  scan: async () => ({ kind: "skipped" }),
};

export function createScanner(settings: ScannerSettings): Scanner {
  if (settings.mode === "off") return NO_SCANNER;
  const { log } = settings;
  const daemon: Daemon = {
    address: settings.address || settings.defaultAddress,
    timeoutSeconds: settings.timeoutSeconds,
  };
  let required = settings.mode === "required" || settings.address !== "" || settings.hasAnswered;
  let remembered = settings.hasAnswered ? Promise.resolve() : undefined;
  let version: { name: string; at: number } | undefined;
  let warnedAt = Number.NEGATIVE_INFINITY;
  let probed = false;
  let asking: Promise<string | null> | undefined;
  const queue = createFairQueue(scanLimits());

  /** Callers share one question, so that a burst of them does not fill clamd's socket. */
  async function signatures(): Promise<string | null> {
    if (version && performance.now() - version.at < VERSION_CACHE_MS) return version.name;
    asking ??= askSignatures().finally(() => {
      asking = undefined;
    });
    return asking;
  }

  async function askSignatures(): Promise<string | null> {
    let name: string;
    try {
      name = await askWhileBusy(VERSION_BUSY_SECONDS, () => askVersion(daemon));
    } catch (error) {
      // A busy clamd is there, so no file may pass it unscanned.
      if (isBusy(error)) throw error;
      if (required) {
        // Otherwise each waiting scan would find this out in its turn, which takes long if clamd hangs.
        queue.failWaiting(error);
        throw error;
      }
      warnUnscanned(error);
      return null;
    }
    required = true;
    remembered ??= settings.rememberAnswered().catch((error) => {
      remembered = undefined;
      throw error;
    });
    await remembered;
    version = { name, at: performance.now() };
    return name;
  }

  function warnUnscanned(error: unknown): void {
    if (performance.now() - warnedAt < MINUTE_MS) return;
    warnedAt = performance.now();
    log.warn(
      { address: daemon.address, reason: messageOf(error) },
      'FILES ARE NOT SCANNED FOR MALWARE: clamd does not answer. Install clamav-daemon, set antivirus.address, or set antivirus.mode = "off".',
    );
  }

  async function checkLimits(size: number, signal?: AbortSignal): Promise<void> {
    if (size > CLAMD_MAX_BYTES) throw incomplete("clamd cannot scan 2 GiB or more, whatever its MaxFileSize");
    const large = size > ASSUMED_MAX_FILE_MB * MB;
    // Each large file gets a probe of its own, because nothing shows that clamd was restarted with other settings.
    if (probed && !large) return;
    const alerts = await alertsOnLimits(daemon, signal);
    if (!alerts && !probed) {
      log.warn(
        { address: daemon.address },
        `clamd passes what exceeds its limits as clean. Files over ${ASSUMED_MAX_FILE_MB} MB are refused, and archives may be scanned only in part, until clamd.conf has "AlertExceedsMax yes".`,
      );
    }
    probed = true;
    if (alerts || !large) return;
    throw incomplete(
      `it is over ${ASSUMED_MAX_FILE_MB} MB, and clamd would not say if it skipped it. Set "AlertExceedsMax yes" in clamd.conf, and raise StreamMaxLength, MaxFileSize and MaxScanSize`,
    );
  }

  async function scanNow(source: ByteSource, signal?: AbortSignal): Promise<Verdict> {
    // Asked first: if clamd reloads during the scan, the verdict counts as the older one and is made again.
    const current = await signatures();
    if (current === null) return { kind: "skipped" };
    try {
      await checkLimits(source.size, signal);
      const threat = threatIn(await askScan(daemon, source, signal));
      return threat === null ? { kind: "clean", signatures: current } : { kind: "infected", threat };
    } catch (error) {
      version = undefined;
      throw error;
    }
  }

  const scan: Scanner["scan"] = (source, signal, turn = ONLY_CALLER) => {
    const size = source.size > LARGE_FILE_BYTES ? "large" : "small";
    return queue.run(turn, size, () => askWhileBusy(daemon.timeoutSeconds, () => scanNow(source, signal), signal));
  };

  const weakness = (): string | null => (required ? null : `clamd has not answered at ${daemon.address}`);
  return { signatures, weakness, scan };
}

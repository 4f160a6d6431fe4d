import { join } from "node:path";
import { type Config, DEFAULT_CLAMD_ADDRESS } from "../config/schema";
import { asConvertdError } from "../core/errors";
import type { Scanner } from "../core/inspection";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import type { Storage } from "../core/storage";
import type { Store } from "../core/store";
import { SECOND_MS } from "../core/units";
import { deriveKey } from "../core/vault";
import { createScanner } from "../inspect/clamd";
import { createDiskStorage } from "../storage/disk";

export const CLAMD_ANSWERED = "clamd_has_answered";

/** Only the server passes its log, which makes it the owner of a bundled MinIO. Every caller must `close` the result. */
export async function openStorage(config: Config, instanceSecret: string, serverLog?: Log): Promise<Storage> {
  if (config.storage.driver === "disk") {
    return createDiskStorage({ root: join(config.data_dir, "storage"), secret: deriveKey(instanceSecret, "urls") });
  }
  // The AWS SDK is large, and a server on disk storage never loads it.
  if (config.storage.driver === "minio") return (await import("./minio")).openMinio(config, instanceSecret, serverLog);
  const { createS3Storage } = await import("../storage/s3");
  const relay = { secret: deriveKey(instanceSecret, "urls"), folder: join(config.data_dir, "scratch") };
  return createS3Storage(config.storage.s3, { relay });
}

export async function openScanner({ antivirus }: Config, store: Store, log: Log): Promise<Scanner> {
  return createScanner({
    mode: antivirus.mode,
    address: antivirus.address,
    defaultAddress: DEFAULT_CLAMD_ADDRESS,
    timeoutSeconds: antivirus.timeout_seconds,
    hasAnswered: (await store.settings.get(CLAMD_ANSWERED)) !== undefined,
    rememberAnswered: () => store.settings.set(CLAMD_ANSWERED, "true"),
    log,
  });
}

/** Wraps a scanner so that the result and the duration of each scan, with its wait, are counted. */
export function measuredScanner(scanner: Scanner, metrics: Metrics): Scanner {
  return {
    ...scanner,
    async scan(source, signal, turn) {
      const started = performance.now();
      let result = "aborted";
      try {
        const verdict = await scanner.scan(source, signal, turn);
        result = verdict.kind;
        return verdict;
      } catch (error) {
        result = asConvertdError(error)?.code ?? result;
        throw error;
      } finally {
        metrics.scanEnded(result, (performance.now() - started) / SECOND_MS);
      }
    },
  };
}

import type { Converter } from "../catalog/task";
import type { Family } from "../core/families";
import type { Scanner } from "../core/inspection";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import type { Storage } from "../core/storage";
import type { Store } from "../core/store";
import type { Tier, TierLimits } from "../core/tiers";
import type { Vault } from "../core/vault";
import type { Scratch } from "../system/scratch";

/** One family's converter and its limits. */
export type Lane = { family: Family; converter: Converter; slots: number; timeoutSeconds: number };

export type WorkerContext = {
  store: Store;
  storage: Storage;
  scanner: Scanner;
  vault: Vault;
  scratch: Scratch;
  tiers: Record<Tier, TierLimits>;
  log: Log;
  metrics: Metrics;
};

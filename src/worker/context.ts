import type { Catalog } from "../catalog/catalog";
import type { LocalFile, ProducedFile, RunContext } from "../catalog/engine";
import type { Stage } from "../catalog/plan";
import type { Facts } from "../core/facts";
import type { Family } from "../core/families";
import type { DetectType, Scanner } from "../core/inspection";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import type { Pacer } from "../core/pacer";
import type { Storage } from "../core/storage";
import type { Store } from "../core/store";
import type { Tier, TierLimits } from "../core/tiers";
import type { Vault } from "../core/vault";
import type { Scratch } from "../system/scratch";
import type { FetchSettings } from "./fetcher";
import type { Slots } from "./slots";

/** The engines of this machine, by what they can be asked to do. */
export type Engines = {
  /** What the installed engines can do. */
  catalog: Catalog;
  /** How many of a family's jobs may run at once. */
  slots(family: Family): Slots;
  /** How many of the family's operations are under way, for all jobs together. */
  running(family: Family): number;
  timeoutSeconds(family: Family): number;
  /** The most that one of a job's inputs may unpack to in one step. */
  maxUnpackedMb: number;
  /** What may be fetched for an engine, and how much. */
  fetchSettings: FetchSettings;
  run(stage: Stage, inputs: readonly LocalFile[], context: RunContext): Promise<ProducedFile[]>;
  readFacts(file: LocalFile, context: RunContext): Promise<Facts>;
};

/** All that running steps takes. The command line has this much, with no server around it. */
export type StepRunner = { engines: Engines; scratch: Scratch; detectType: DetectType };

export type WorkerContext = StepRunner & {
  store: Store;
  storage: Storage;
  scanner: Scanner;
  pacer: Pacer;
  vault: Vault;
  tiers: Record<Tier, TierLimits>;
  log: Log;
  metrics: Metrics;
};

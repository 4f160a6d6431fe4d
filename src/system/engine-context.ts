import type { Launcher } from "./sandbox";
import type { Scratch } from "./scratch";
import type { WarmPool } from "./warm-pool";

/** What every engine is built from. */
export type EngineContext = {
  /** The sandbox, with this family's limits. */
  launcher: Launcher;
  scratch: Scratch;
  /** How many threads an engine that starts now should use, given the cores and the jobs that are running. */
  threads(): number;
  /** How many of the family's jobs may run at once. It is given only if a quick room keeps some of those places. */
  placesWithQuickRoom?: number;
  /** Learns of each pool that the engine makes, so that its workers can be started ahead of a job. */
  onPool?(pool: WarmPool): void;
};

/** For engines that keep workers warm. */
export type WarmSettings = { jobs_per_worker: number; idle_seconds: number };

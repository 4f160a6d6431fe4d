import type { Launcher } from "./sandbox";
import type { Scratch } from "./scratch";

/** What every engine is built from. */
export type EngineContext = {
  /** The sandbox, with this family's limits. */
  launcher: Launcher;
  scratch: Scratch;
  /** How many threads an engine that starts now should use, given the cores and the jobs that are running. */
  threads(): number;
  /** How many of the family's jobs may run at once. It is given only if a quick room keeps some of those places. */
  placesWithQuickRoom?: number;
};

/** For engines that keep workers warm. */
export type WarmSettings = { jobs_per_worker: number; idle_seconds: number };

import type { Launcher } from "../system/sandbox";
import type { Scratch } from "../system/scratch";

/** What every converter is built from. */
export type ConverterContext = {
  /** The sandbox, with this family's limits. */
  launcher: Launcher;
  scratch: Scratch;
  /** How many threads an engine that starts now should use, given the cores and the jobs that are running. */
  threads(): number;
};

/** For converters that keep workers warm. */
export type WarmSettings = { jobs_per_worker: number; idle_seconds: number };

import type { StepFlags } from "../files/flags";

/** The times are in seconds. */
export type Timing = { settle: number; patience: number; poll: number };

export type WatchFlags = Omit<StepFlags, "output" | "force" | "passwordFile"> &
  Timing & { out: string; to?: string; preset?: string; steps?: string };

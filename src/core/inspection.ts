import type { Turn } from "./fair-queue";
import type { ByteSource } from "./storage";

export type Detection = {
  /** The canonical name of what the bytes are. */
  mime: string;
  /** Whether the declared type is a fair name for them. */
  matches: boolean;
};

export type DetectType = (
  source: ByteSource,
  declaredMime: string,
  filename: string,
  turn?: Turn,
) => Promise<Detection>;

export type Verdict =
  { kind: "clean"; signatures: string } | { kind: "infected"; threat: string } | { kind: "skipped" };

/** Fails closed: what could not be scanned throws `scanner_unavailable` or `scan_incomplete`. */
export type Scanner = {
  /** Names the signatures now in use, or is null while nothing is scanned. */
  signatures(): Promise<string | null>;
  /** Why files pass unscanned, or null if none does. It asks clamd nothing. */
  weakness(): string | null;
  /** Waits for the account's turn first. `signal` stops the scan itself. */
  scan(source: ByteSource, signal?: AbortSignal, turn?: Turn): Promise<Verdict>;
};

import type { OptionValues } from "../core/records";
import type { FormatId } from "./formats";

/** One file in, one file out. */
export type Task = {
  /** Read-only. Its name ends in the source's extension and holds nothing of the user's. */
  input: string;
  /** Where the result goes: a path inside `workDir` that ends in the target's extension. */
  output: string;
  /** An empty folder of this job's own, removed when it ends. */
  workDir: string;
  /** The name that the user gave the file. Untrusted. */
  inputName: string;
  source: FormatId;
  target: FormatId;
  preset: string;
  /** Defaults, overridden by the preset, overridden by the request. */
  options: OptionValues;
  preserveMetadata: boolean;
  /** Aborts on a cancel, a timeout or a stop. Throw its reason. */
  signal: AbortSignal;
  /** From 0 to 1. */
  progress(fraction: number): void;
  warn(code: string, message: string): void;
  /** Adds to the family's time limit, for work that grows with the input. */
  extendTimeout(seconds: number): void;
  /** Scans content that a password hid from the first scan. Throws unless it may pass. */
  scan(path: string): Promise<void>;
};

/** Throws `engine_failed` for a crash, which is retried, and another code for a fault of the input, which is not. */
export type Converter = {
  /** The ids of the engines that are installed. */
  engines(): Promise<string[]>;
  convert(task: Task): Promise<void>;
  close(): Promise<void>;
};

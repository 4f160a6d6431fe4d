import type { JobStatus, Step, Warning } from "./records";

/** `size_bytes` is null once the file has been deleted or has expired. */
export type EntryFile = { file_id: string; filename: string; mime_type: string; size_bytes: number | null };

/** A job may have thousands of files, so only the first are listed. `left` counts those that are still stored. */
export type EntryFiles = { first: EntryFile[]; count: number; left: number; left_bytes: number };

/** A conversion or a job, as the console's history shows it. */
export type HistoryEntry = {
  id: string;
  kind: "conversion" | "job";
  status: JobStatus;
  progress_pct: number;
  steps: Step[];
  inputs: EntryFiles;
  outputs: EntryFiles;
  /** Whether the results need a password to open. */
  protected: boolean;
  /** The passwords that a retry must send again, by option for a conversion and by path for a job. */
  passwords: string[];
  can_retry: boolean;
  can_delete: boolean;
  error_code: string | null;
  error_message: string | null;
  warnings: Warning[];
  queued_at: string;
};

export type HistoryList = { items: HistoryEntry[]; next_cursor: string | null };

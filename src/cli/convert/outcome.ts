import { ConvertdError, errnoOf, messageOf } from "../../core/errors";
import type { Warning } from "../../core/records";

/** What became of one input, as --json prints it. */
export type Outcome = {
  input: string;
  status: "completed" | "failed" | "skipped";
  output: string | null;
  warnings: Warning[];
  error: { code: string; message: string } | null;
};

export function failed(input: string, error: unknown): Outcome {
  const code = error instanceof ConvertdError ? error.code : errnoOf(error) === "ENOENT" ? "not_found" : "io_error";
  return { input, status: "failed", output: null, warnings: [], error: { code, message: messageOf(error) } };
}

export function skipped(input: string, message: string): Outcome {
  return { input, status: "skipped", output: null, warnings: [], error: { code: "unsupported_target", message } };
}

import { basename } from "node:path";
import { ConvertdError, type ErrorCode, errnoOf, messageOf } from "../../core/errors";
import type { Warning } from "../../core/records";
import { printable } from "../output";

/** What became of one job, or of a file that got none. */
export type Outcome = {
  inputs: readonly string[];
  status: "completed" | "failed" | "skipped";
  outputs: readonly string[];
  warnings: Warning[];
  error: { code: string; message: string } | null;
};

export function completed(inputs: readonly string[], outputs: readonly string[], warnings: Warning[]): Outcome {
  return { inputs, status: "completed", outputs, warnings, error: null };
}

export function failed(inputs: readonly string[], error: unknown): Outcome {
  const systemCode = errnoOf(error) === "ENOENT" ? "not_found" : "io_error";
  const code = error instanceof ConvertdError ? error.code : systemCode;
  return { inputs, status: "failed", outputs: [], warnings: [], error: { code, message: messageOf(error) } };
}

export function skipped(input: string, message: string, code: ErrorCode = "unsupported_target"): Outcome {
  const error = { code, message };
  return { inputs: [input], status: "skipped", outputs: [], warnings: [], error };
}

/** The line that `convert --json` prints. */
export function conversionJson({ inputs, status, outputs, warnings, error }: Outcome): object {
  return { input: inputs[0], status, output: outputs.length === 1 ? outputs[0] : null, warnings, error };
}

/** The line that the other commands print for a job, which may have several inputs and outputs. */
export function jobJson(outcome: Outcome): object {
  return { ...conversionJson(outcome), inputs: outcome.inputs, outputs: outcome.outputs };
}

export type Report = Disposable & {
  note(message: string): void;
  /** A job is known by its list of inputs, so its outcome must have the same list. */
  progress(inputs: readonly string[], fraction: number): void;
  /** Prints `lines` as the result, by default the outputs' paths. A failure sets the exit code. */
  outcome(outcome: Outcome, lines?: readonly string[]): void;
};

export function note(message: string): void {
  process.stderr.write(`convertd: ${printable(message)}\n`);
}

function labelOf(inputs: readonly string[]): string {
  return inputs.length > 1 ? `${inputs[0]} and ${inputs.length - 1} more` : (inputs[0] ?? "");
}

/** Results go to standard output and the rest to standard error, where a terminal also gets a progress line. */
export function openReport(total: number, toJson?: (outcome: Outcome) => object): Report {
  const { stderr } = process;
  const isLive = stderr.isTTY && process.env.TERM !== "dumb";
  const running = new Map<readonly string[], number>();
  let done = 0;
  let shown = "";

  function show(line: string): void {
    // Wrapping is off while the line is written, as a line that wrapped could not be erased.
    if (isLive && line !== shown) stderr.write(`\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
    shown = line;
  }

  function draw(): void {
    if (!isLive) return;
    const jobs = [...running].map(([inputs, part]) => `${basename(labelOf(inputs))} ${Math.floor(part * 100)}%`);
    show(printable(`[${done}/${total}] ${jobs.join(", ")}`));
  }

  return {
    note(message) {
      show("");
      note(message);
    },
    progress(inputs, fraction) {
      running.set(inputs, fraction);
      draw();
    },
    outcome(outcome, lines = toJson ? [JSON.stringify(toJson(outcome))] : outcome.outputs) {
      const { inputs, status, warnings, error } = outcome;
      const label = labelOf(inputs);
      running.delete(inputs);
      done++;
      if (status === "failed") process.exitCode = 1;
      show("");
      for (const { code, message } of warnings) note(`${label}: warning: ${message} (${code})`);
      if (error) note(`${label}: ${status}: ${error.message}${status === "failed" ? ` (${error.code})` : ""}`);
      if (lines.length > 0) console.log(lines.map(printable).join("\n"));
      draw();
    },
    [Symbol.dispose]: () => show(""),
  };
}

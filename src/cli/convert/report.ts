import { basename } from "node:path";
import { printable } from "../output";
import type { Outcome } from "./outcome";

export type Report = Disposable & {
  note(message: string): void;
  progress(input: string, fraction: number): void;
  outcome(outcome: Outcome): void;
};

export function note(message: string): void {
  process.stderr.write(`convertd: ${printable(message)}\n`);
}

/** Results go to standard output and the rest to standard error, where a terminal also gets a progress line. */
export function openReport(total: number, json: boolean): Report {
  const { stderr } = process;
  const isLive = stderr.isTTY && process.env.TERM !== "dumb";
  const running = new Map<string, number>();
  let done = 0;
  let shown = "";

  function show(line: string): void {
    // Wrapping is off while the line is written, as a line that wrapped could not be erased.
    if (isLive && line !== shown) stderr.write(`\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
    shown = line;
  }
  function draw(): void {
    if (!isLive) return;
    const files = [...running].map(([input, part]) => `${printable(basename(input))} ${Math.floor(part * 100)}%`);
    show(`[${done}/${total}] ${files.join(", ")}`);
  }

  return {
    note(message) {
      show("");
      note(message);
    },
    progress(input, fraction) {
      running.set(input, fraction);
      draw();
    },
    outcome(outcome) {
      const { input, status, output, warnings, error } = outcome;
      running.delete(input);
      done++;
      show("");
      for (const { code, message } of warnings) note(`${input}: warning: ${message} (${code})`);
      if (error) note(`${input}: ${status}: ${error.message}${status === "failed" ? ` (${error.code})` : ""}`);
      const result = json ? JSON.stringify(outcome) : output;
      if (result !== null) console.log(printable(result));
      draw();
    },
    [Symbol.dispose]: () => show(""),
  };
}

import type { WorkerJob } from "../../../system/own-workers";
import { writePieces } from "./write-file";

/** What may follow a leading plus or minus without naming a function, a cell or a program. */
const HARMLESS = [
  /^[-+\s]*$/,
  // A phone number.
  /^[+-][\d\s()./-]+(?:(?:x|ext\.?) ?\d+)?$/i,
  /^[+-][\d.,]+e[+-]?\d+$/i,
  // An amount with its unit.
  /^[+-] ?\p{Sc}?[.,]?\d(?!.*[-/:]\s*\$?[A-Z]+\$?\d)[^=+*^&|!<>(]*$/u,
  // An item of a list.
  /^[+-]+ \p{L}+(?![\p{L}\d])[^=+*^&|!<>(:$]*$/u,
];

export function wouldRun(cell: string): boolean {
  const text = cell.trimStart();
  if (/^[=@]./s.test(text)) return true;
  return /^[+-]/.test(text) && !HARMLESS.some((pattern) => pattern.test(text));
}

/** Other separators are quoted too, so that a program which expects one of them cannot split a formula out of a cell. */
const quoted = (cell: string): string => (/[",;|\t\r\n]|^\s|\s$/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);

/** Writes UTF-8 with commas and LF. */
export async function writeCsv(job: WorkerJob, rows: AsyncIterable<string[]>, escapeFormulas: boolean): Promise<void> {
  let escaped = 0;
  function inert(cell: string): string {
    if (!escapeFormulas || !wouldRun(cell)) return cell;
    escaped++;
    return `'${cell}`;
  }
  async function* lines(): AsyncGenerator<string> {
    for await (const row of rows) yield `${row.map((cell) => quoted(inert(cell))).join(",")}\n`;
  }
  await writePieces(job.output, lines());
  if (escaped === 0) return;
  const cells = escaped === 1 ? "1 cell" : `${escaped} cells`;
  job.warn("formulas_escaped", `Put ' before ${cells} that a spreadsheet would run. escape_formulas turns this off.`);
}

import type { Reporter } from "../../../system/own-workers";
import type { Cell } from "./cells";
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

/** A workbook's cell, without display rounding. */
export function csvText(cell: Cell | null | undefined): string {
  if (!cell) return "";
  const { type, value, padded } = cell;
  if (type === "date") return value.replace("T", " ");
  if (type === "time") return value.replace(/PT(\d+)H(\d+)M([\d.]+)S/, "$1:$2:$3");
  return type === "boolean" ? value.toUpperCase() : (padded ?? value);
}

/** Writes UTF-8 with commas and LF. */
export async function writeCsv(
  job: Reporter,
  path: string,
  rows: AsyncIterable<string[]>,
  escapeFormulas: boolean,
): Promise<void> {
  let escaped = 0;
  function inert(cell: string): string {
    if (!escapeFormulas || !wouldRun(cell)) return cell;
    escaped++;
    return `'${cell}`;
  }
  async function* lines(): AsyncGenerator<string> {
    for await (const row of rows) yield `${row.map((cell) => quoted(inert(cell))).join(",")}\n`;
  }
  await writePieces(path, lines());
  if (escaped === 0) return;
  const cells = escaped === 1 ? "1 cell" : `${escaped} cells`;
  job.warn("formulas_escaped", `Put ' before ${cells} that a spreadsheet would run. escape_formulas turns this off.`);
}

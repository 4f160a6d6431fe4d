import { parse } from "csv-parse/sync";

/** `delimiters` are alternatives, longest first. `declared` means that the first line is `sep=` and holds no data. */
export type Dialect = { delimiters: string[]; declared: boolean };

export const LENIENT = { relax_quotes: true, relax_column_count: true, record_delimiter: "\n" };

/** In a tie the earlier one wins: commas turn up inside cells far more often than the others. */
const CANDIDATES = ["\t", ";", "|", ","];
const DECLARATION = /^"?sep=([^\n"])"?[,;\t]*(?:\n|$)/i;
const DECIMAL_COMMA = /^-?(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?$/;

/** From 0 to 2: how much the sample looks like a table when it is split this way. */
function tableScore(sample: string, delimiter: string): number {
  const options = { ...LENIENT, delimiter, skip_empty_lines: true, skip_records_with_error: true, to: 500 };
  const rows: string[][] = parse(sample, options);
  const split = rows.filter((row) => row.length > 1);
  const titles = rows.findIndex((row) => row.length > 1);
  if (titles < 0 || split.length * 2 < rows.length - titles || (titles > 1 && split.length < 2)) return 0;
  const widths = new Map<number, number>();
  for (const { length } of split) widths.set(length, (widths.get(length) ?? 0) + 1);
  // The wrong separator cuts through quoted cells, which leaves their quotes behind.
  const torn = split.filter((row) => row.some((cell) => /^"|[,;|\t]"|"[,;|\t]/.test(cell))).length;
  return (split.length + Math.max(...widths.values()) - torn * 0.9) / rows.length;
}

function isColumnOfDecimals(sample: string): boolean {
  const [heading = "", ...rest] = sample.split("\n").filter((line) => line.trim());
  return !heading.includes(",") && rest.length > 0 && rest.every((line) => DECIMAL_COMMA.test(line));
}

function likeliestDelimiter(sample: string): string {
  if (isColumnOfDecimals(sample)) return ";";
  const scores = CANDIDATES.map((delimiter) => tableScore(sample, delimiter));
  const best = Math.max(...scores);
  return (best > 0 && CANDIDATES[scores.indexOf(best)]) || ",";
}

/** Whether a space follows every separator, as in `name, "Smith, Jo"`. */
function isPadded(sample: string, delimiter: string): boolean {
  const [, ...afters] = sample.replace(/"[^"]*"/g, "q").split(delimiter);
  return afters.length > 1 && afters.every((after) => /^(?:[ \n]|$)/.test(after));
}

/** `sample` is the start of the text, with LF line ends. */
export function detectDialect(sample: string, chosen?: string, usual?: string): Dialect {
  const declared = DECLARATION.exec(sample);
  const body = sample.slice(declared?.[0].length ?? 0);
  const delimiter = chosen ?? declared?.[1] ?? usual ?? likeliestDelimiter(body);
  const padded = !chosen && delimiter !== "\t" && isPadded(body, delimiter);
  return { delimiters: padded ? [`${delimiter} `, delimiter] : [delimiter], declared: declared !== null };
}

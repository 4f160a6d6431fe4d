import type { Cell, Row } from "../cells";
import { timeOfDay } from "./dates";

function headingText({ type, value, padded }: Cell): string {
  if (type === "time") return timeOfDay(value) ?? value;
  return (padded ?? value).replace(/\s+/g, " ").trim();
}

/** The heading of a column, after those of the groups that it is in. Empty if it has none. */
export function headingOf(header: readonly Row[], column: number): string {
  const parts = header.flatMap(({ cells }) => cells[column] ?? []).map(headingText);
  return parts.filter((part, at) => part !== parts[at - 1]).join(" ");
}

/** A key for each heading. An empty one is named after its place, and a repeated one is numbered: a, a_2, column_3. */
export function distinctKeys(headings: readonly string[]): string[] {
  const taken = new Set(headings);
  const lastNumber = new Map<string, number>();
  return headings.map((heading, column) => {
    const stem = heading || `column_${column + 1}`;
    let number = lastNumber.get(stem) ?? 1;
    let key = stem;
    const isFirstUse = heading !== "" && !lastNumber.has(heading);
    while (!isFirstUse && taken.has(key)) key = `${stem}_${++number}`;
    taken.add(key);
    if (heading) lastNumber.set(heading, number);
    return key;
  });
}

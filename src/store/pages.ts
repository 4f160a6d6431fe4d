import { type Column, eq, lt, type SQL, sql } from "drizzle-orm";
import type { PageRequest } from "../core/store";

export function equalIfGiven(column: Column, value: string | undefined): SQL | undefined {
  return value === undefined ? undefined : eq(column, value);
}

/** The user's text is matched as text, whatever wildcards it holds. */
export function containsIfGiven(column: Column, text: string | undefined): SQL | undefined {
  if (text === undefined) return undefined;
  return sql`lower(${column}) like lower(${`%${text.replace(/[!%_]/g, "!$&")}%`}) escape '!'`;
}

/** Pages run from the newest id down, so rows that arrive meanwhile shift none of them. */
export function pastCursor(id: Column, { before }: PageRequest): SQL | undefined {
  return before === undefined ? undefined : lt(id, before);
}

import type { Connection } from "./connection";

/** More would narrow the search little, and each costs a lookup. */
const MAX_TRIGRAMS = 32;

/** An FTS5 query for the names that have the text's runs of three characters. It is empty if there are none. */
function trigramQuery(text: string): string {
  // SQLite reads a pattern only up to a NUL, and FTS5 leaves out the characters that stand for broken text.
  const characters = [...(text.toWellFormed().split(/[\0\uFFFD-\uFFFF]/)[0] ?? "")];
  const trigrams = new Set(characters.slice(2).map((_, start) => characters.slice(start, start + 3).join("")));
  return [...trigrams]
    .slice(0, MAX_TRIGRAMS)
    .map((trigram) => `"${trigram.replaceAll('"', '""')}"`)
    .join(" ");
}

/** Files and jobs share one index, which the migration that made it describes. */
export function findNamed(connection: Connection, text: string, limit: number): string[] | undefined {
  const trigrams = trigramQuery(text);
  if (!trigrams) return undefined;
  const query = `
    select owner_id from search_recent where instr(lower(name), lower(:start))
    union all
    select owner_id from search_trigrams(:trigrams) cross join search_names on entry = search_trigrams.rowid
    limit ${limit}`;
  const start = text.split("\0")[0];
  return connection.prepare<[object], string>(query).pluck().all({ start, trigrams });
}

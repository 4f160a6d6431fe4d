import type { Connection } from "./connection";

/** More would narrow the search little, and each costs a lookup. */
const MAX_TRIGRAMS = 32;

/** An FTS5 query for the names that have all of these runs of three characters. */
function trigramQuery(characters: string[]): string {
  const trigrams = new Set(characters.slice(2).map((_, start) => characters.slice(start, start + 3).join("")));
  return [...trigrams]
    .slice(0, MAX_TRIGRAMS)
    .map((trigram) => `"${trigram.replaceAll('"', '""')}"`)
    .join(" ");
}

const WITH_TRIGRAMS = `
  select owner_id from search_trigrams(lower(:sought)) cross join search_names on entry = search_trigrams.rowid`;

/** One or two characters are found as the start of a trigram. No character sorts after U+10FFFF. */
const WITH_PREFIX = `
  select distinct owner_id from search_terms cross join search_names on entry = doc
  where term >= lower(:sought) and term <= lower(:sought) || char(0x10FFFF, 0x10FFFF)`;

/** Files and jobs share one index, which the migration that made it describes. */
export function findNamed(connection: Connection, text: string, limit: number): string[] | undefined {
  // SQLite reads a pattern only up to a NUL, and FTS5 leaves out the characters that stand for broken text.
  const start = text.toWellFormed().split(/[\0\uFFFD-\uFFFF]/)[0];
  if (!start) return undefined;
  const characters = [...start];
  const isShort = characters.length < 3;
  const query = `
    select owner_id from search_recent where instr(lower(name), lower(:start))
    union all ${isShort ? WITH_PREFIX : WITH_TRIGRAMS}
    limit ${limit}`;
  const sought = isShort ? start : trigramQuery(characters);
  return connection.prepare<[object], string>(query).pluck().all({ start, sought });
}

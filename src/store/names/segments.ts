import { and, eq, gte, inArray, like, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database";

// A segment indexes up to a few thousand records of one account, and never changes. It numbers them from the newest,
// and says which places have each term. It is stored as parts of JSON, so that a search reads only what it asks about:
// terms are spread over the first parts by their hash, and the parts after those hold the ids.

const TERM_PARTS = 256;
const IDS_IN_PART = 64;

/** A term in more places than this is stored as a bitmap. */
const MAX_LISTED_PLACES = 64;

/** A list of places, or their bitmap in hexadecimal. */
type StoredPlaces = number[] | string;

/** For each segment's id, a bitmap of places in it. */
export type Places = Map<string, bigint>;

export type Part = { part: number; content: string };

/** Terms with the same hash count as one, which only adds candidates. */
function hashOf(term: string): number {
  return Bun.hash.crc32(term);
}

function hexBitmap(places: number[]): string {
  const bytes = Buffer.alloc((places.reduce((a, b) => Math.max(a, b)) >> 3) + 1);
  for (const place of places) bytes[place >> 3] = (bytes[place >> 3] ?? 0) | (1 << (place & 7));
  return bytes.reverse().toString("hex");
}

function bitmapOf(stored: StoredPlaces): bigint {
  return BigInt(`0x${typeof stored === "string" ? stored : hexBitmap(stored)}`);
}

/** Takes the ids from the newest, and for each term the places in that list which have it. */
export function partsOf(ids: string[], placesOfTerms: Map<string, number[]>): Part[] {
  const byHash = new Map<number, number[]>();
  for (const [term, places] of placesOfTerms) {
    const hash = hashOf(term);
    byHash.set(hash, byHash.get(hash)?.concat(places) ?? places);
  }
  const parts: Part[] = [];
  for (const [part, entries] of Map.groupBy(byHash, ([hash]) => hash % TERM_PARTS)) {
    const stored = entries.map(([hash, places]) => [
      hash,
      places.length > MAX_LISTED_PLACES ? hexBitmap(places) : places,
    ]);
    parts.push({ part, content: JSON.stringify(stored) });
  }
  for (let start = 0; start < ids.length; start += IDS_IN_PART) {
    const content = JSON.stringify(ids.slice(start, start + IDS_IN_PART));
    parts.push({ part: TERM_PARTS + start / IDS_IN_PART, content });
  }
  return parts;
}

/** A condition on a row of the segments' table. It spares reading the parts of one that cannot match. */
export function hasTerm(db: Db, term: string): SQL {
  const { searchParts, searchSegments } = db.tables;
  const hash = hashOf(term);
  const isPart = and(eq(searchParts.segmentId, searchSegments.id), eq(searchParts.part, hash % TERM_PARTS));
  return sql`(select 1 from ${searchParts} where ${isPart} and ${like(searchParts.content, `%[${hash},%`)}) = 1`;
}

/** The places that have all of the terms. A segment with none is left out. */
export async function placesWithAll(db: Db, segmentIds: string[], terms: string[]): Promise<Places> {
  const { searchParts } = db.tables;
  // Every bit of -1 is set.
  let found: Places = new Map(segmentIds.map((id) => [id, -1n]));
  for (const hash of terms.map(hashOf)) {
    if (found.size === 0) break;
    const isPart = and(inArray(searchParts.segmentId, [...found.keys()]), eq(searchParts.part, hash % TERM_PARTS));
    const rows = await db.select().from(searchParts).where(isPart);
    const narrowed: Places = new Map();
    for (const { segmentId, content } of rows) {
      const stored = new Map<number, StoredPlaces>(JSON.parse(content)).get(hash);
      const places = stored ? bitmapOf(stored) & (found.get(segmentId) ?? 0n) : 0n;
      if (places !== 0n) narrowed.set(segmentId, places);
    }
    found = narrowed;
  }
  return found;
}

/** The newest `count` ids below `before` at these places of a segment. */
export async function idsAt(
  db: Db,
  segmentId: string,
  places: bigint,
  before: string,
  count: number,
): Promise<string[]> {
  const { searchParts } = db.tables;
  const digits = [...places.toString(2)].reverse();
  const marked = [...digits.keys()].filter((place) => digits[place] === "1");
  const unread = [...Map.groupBy(marked, (place) => TERM_PARTS + Math.floor(place / IDS_IN_PART))];
  const ids: string[] = [];
  for (let size = 4; unread.length > 0 && ids.length < count; size *= 4) {
    const wanted = new Map(unread.splice(0, size));
    const rows = await db
      .select()
      .from(searchParts)
      .where(and(eq(searchParts.segmentId, segmentId), inArray(searchParts.part, [...wanted.keys()])))
      .orderBy(searchParts.part);
    for (const { part, content } of rows) {
      const stored: string[] = JSON.parse(content);
      const atPlaces = wanted.get(part)?.flatMap((place) => stored[place % IDS_IN_PART] ?? []) ?? [];
      ids.push(...atPlaces.filter((id) => id < before));
    }
  }
  return ids.slice(0, count);
}

export async function allIdsOf(db: Db, segmentIds: string[]): Promise<string[]> {
  const { searchParts } = db.tables;
  const rows = await db
    .select({ content: searchParts.content })
    .from(searchParts)
    .where(and(inArray(searchParts.segmentId, segmentIds), gte(searchParts.part, TERM_PARTS)));
  return rows.flatMap(({ content }): string[] => JSON.parse(content));
}

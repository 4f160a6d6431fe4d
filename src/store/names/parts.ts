import { and, desc, eq, gte, inArray, lt, type SQL, sql } from "drizzle-orm";
import type { Db } from "../database";
import { fixedLimit } from "../queries";
import type { Term } from "./terms";

// A segment is stored as parts of JSON, so that a search reads only what it asks about.
// Its terms are spread over the parts from 0 up. Its ids are in the parts from -1 down.

const TERMS_IN_PART = 32;
const IDS_IN_PART = 64;

/** A term in more places than this is stored as a bitmap. */
const MAX_LISTED_PLACES = 64;

/** A list of places, or their bitmap in hexadecimal. */
type StoredPlaces = number[] | string;

type StoredTerm = [Term, StoredPlaces];

export type PlacesOfTerms = Map<Term, number[]>;

export type Part = { part: number; content: string };

export function addPlace(placesOfTerms: PlacesOfTerms, term: Term, place: number): void {
  const places = placesOfTerms.get(term);
  if (places) places.push(place);
  else placesOfTerms.set(term, [place]);
}

function hexBitmap(places: number[]): string {
  const bytes = Buffer.alloc((places.reduce((a, b) => Math.max(a, b), 0) >> 3) + 1);
  for (const place of places) bytes[place >> 3] = (bytes[place >> 3] ?? 0) | (1 << (place & 7));
  return bytes.reverse().toString("hex");
}

function bitmapOf(stored: StoredPlaces): bigint {
  return BigInt(`0x${typeof stored === "string" ? stored : hexBitmap(stored)}`);
}

export function placesIn(bitmap: bigint): number[] {
  const digits = bitmap.toString(2);
  const places: number[] = [];
  for (let place = 0; place < digits.length; place++) {
    if (digits[digits.length - 1 - place] === "1") places.push(place);
  }
  return places;
}

function partWithId(place: number): number {
  return -1 - Math.floor(place / IDS_IN_PART);
}

export function termPartsFor(placesOfTerms: PlacesOfTerms): number {
  return Math.floor(placesOfTerms.size / TERMS_IN_PART) + 1;
}

export function partsOf(ids: string[], placesOfTerms: PlacesOfTerms): Part[] {
  const termParts = termPartsFor(placesOfTerms);
  const parts: Part[] = [];
  for (const [part, entries] of Map.groupBy(placesOfTerms, ([term]) => term % termParts)) {
    const stored = entries.map(
      ([term, places]): StoredTerm => [term, places.length > MAX_LISTED_PLACES ? hexBitmap(places) : places],
    );
    parts.push({ part, content: JSON.stringify(stored) });
  }
  for (let start = 0; start < ids.length; start += IDS_IN_PART) {
    parts.push({ part: partWithId(start), content: JSON.stringify(ids.slice(start, start + IDS_IN_PART)) });
  }
  return parts;
}

/** A segment that has all the terms, and the bitmap of the places that have them all, which may be empty. */
export type Match = { id: string; newestId: string; isGroup: boolean; places: bigint };

/** The newest `count` of the segments that meet the condition and have all the terms. */
export async function newestWithTerms(db: Db, among: SQL | undefined, terms: Term[], count: number): Promise<Match[]> {
  const { searchSegments } = db.tables;
  const { id, newestId, isGroup } = searchSegments;
  // Drizzle takes longer to build this from columns than the database takes to run it.
  const partWith = sql.raw(`(select content from search_parts
    where segment_id = search_segments.id and part = `);
  const contents = terms.map((term) => sql`${partWith}${term} % term_parts)`);
  const hasTerms = terms.map((term, index) => sql`${contents[index]} like ${`%[${term},%`}`);
  const rows = await db
    .select({ id, newestId, isGroup, parts: sql<string>`${sql.join(contents, sql` || ',' || `)}` })
    .from(searchSegments)
    .where(and(among, ...hasTerms))
    .orderBy(desc(newestId))
    .limit(fixedLimit(count));
  return rows.map(({ parts, ...segment }) => {
    const stored: StoredTerm[][] = JSON.parse(`[${parts}]`);
    const bitmaps = terms.map((term, index) => bitmapOf(stored[index]?.find(([each]) => each === term)?.[1] ?? []));
    return { ...segment, places: bitmaps.reduce((a, b) => a & b) };
  });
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
  const unread = [...Map.groupBy(placesIn(places), partWithId)];
  const ids: string[] = [];
  for (let size = 4; unread.length > 0 && ids.length < count; size *= 4) {
    const wanted = new Map(unread.splice(0, size));
    const rows = await db
      .select()
      .from(searchParts)
      .where(and(eq(searchParts.segmentId, segmentId), inArray(searchParts.part, [...wanted.keys()])))
      .orderBy(desc(searchParts.part));
    for (const { part, content } of rows) {
      const stored: string[] = JSON.parse(content);
      const atPlaces = wanted.get(part)?.flatMap((place) => stored[place % IDS_IN_PART] ?? []) ?? [];
      ids.push(...atPlaces.filter((id) => id < before));
    }
  }
  return ids.slice(0, count);
}

async function readParts<Item>(db: Db, segmentId: string, which: SQL): Promise<Item[]> {
  const { searchParts } = db.tables;
  const rows = await db
    .select({ content: searchParts.content })
    .from(searchParts)
    .where(and(eq(searchParts.segmentId, segmentId), which))
    .orderBy(desc(searchParts.part));
  return rows.flatMap(({ content }): Item[] => JSON.parse(content));
}

export function allIdsOf(db: Db, segmentId: string): Promise<string[]> {
  return readParts(db, segmentId, lt(db.tables.searchParts.part, 0));
}

export async function allTermsOf(db: Db, segmentId: string): Promise<PlacesOfTerms> {
  const stored = await readParts<StoredTerm>(db, segmentId, gte(db.tables.searchParts.part, 0));
  return new Map(stored.map(([term, places]) => [term, Array.isArray(places) ? places : placesIn(bitmapOf(places))]));
}

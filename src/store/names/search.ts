import { and, desc, inArray, lt } from "drizzle-orm";
import type { Db } from "../database";
import type { Search } from "../paging";
import { fixedLimit, inBatches } from "../queries";
import { namesOf, type Owner, ownedBy } from "./records";
import { idsAt, placesWithAll } from "./segments";
import { foldName, type Properties, propertyTerms, soughtTerms } from "./terms";

// Every record is either in its account's backlog or in one of its segments. The candidates for a search are all of the
// backlog and what the segments have under the search's terms. Each is then checked against its names as they are stored.

const MAX_SEGMENTS_AT_ONCE = 256;

type Slice = { before: string; count: number };

async function newestInBacklog(db: Db, owner: Owner, { before, count }: Slice): Promise<string[]> {
  const { searchBacklog } = db.tables;
  const rows = await db
    .select({ id: searchBacklog.id })
    .from(searchBacklog)
    .where(and(ownedBy(searchBacklog, owner), lt(searchBacklog.id, before)))
    .orderBy(desc(searchBacklog.id))
    .limit(fixedLimit(count));
  return rows.map(({ id }) => id);
}

async function allExist(db: Db, segmentIds: string[]): Promise<boolean> {
  const { searchSegments } = db.tables;
  for (const batch of inBatches(segmentIds)) {
    const rows = await db
      .select({ id: searchSegments.id })
      .from(searchSegments)
      .where(inArray(searchSegments.id, batch));
    if (rows.length < batch.length) return false;
  }
  return true;
}

async function candidatesWith(db: Db, owner: Owner, terms: string[], slice: Slice): Promise<string[]> {
  const { searchSegments } = db.tables;
  const { before, count } = slice;
  // The backlog is read first, so a record that moves to a segment meanwhile is seen twice and not missed.
  let found = await newestInBacklog(db, owner, slice);
  const segments = await db
    .select({ id: searchSegments.id, newestId: searchSegments.newestId })
    .from(searchSegments)
    .where(and(ownedBy(searchSegments, owner), lt(searchSegments.oldestId, before)))
    .orderBy(desc(searchSegments.newestId));

  // Segments overlap where a job ended late, so a full slice is final only once the next segment is older than all of it.
  const mayAddTo = ({ newestId }: { newestId: string }): boolean => newestId > (found[count - 1] ?? "");
  const consulted: string[] = [];
  for (let size = 4; ; size = Math.min(4 * size, MAX_SEGMENTS_AT_ONCE)) {
    const group = segments.splice(0, size).filter(mayAddTo);
    if (group.length === 0) break;
    const segmentIds = group.map(({ id }) => id);
    consulted.push(...segmentIds);
    const placesBySegment = await placesWithAll(db, segmentIds, terms);
    for (const segment of group) {
      const places = placesBySegment.get(segment.id);
      if (!places || !mayAddTo(segment)) continue;
      const ids = await idsAt(db, segment.id, places, before, count);
      found = [...new Set([...found, ...ids])].sort().reverse().slice(0, count);
    }
  }
  // A segment that the sweep has merged away meanwhile gave too little.
  return (await allExist(db, consulted)) ? found : candidatesWith(db, owner, terms, slice);
}

/** Searches for records with this text in a name. Spaces around it are ignored, and without text it gives undefined. */
export function searchByName(
  db: Db,
  owner: Owner,
  name: string | undefined,
  properties: Properties,
): Pick<Search, "candidates" | "narrow"> | undefined {
  const text = foldName(name?.trim() ?? "");
  if (text === "") return undefined;
  const terms = [...soughtTerms(text), ...propertyTerms(properties)];
  return {
    candidates: (before, count) => candidatesWith(db, owner, terms, { before, count }),
    async narrow(ids) {
      if (ids.length === 0) return ids;
      const names = await namesOf(db, owner.list, ids);
      const named = new Set(names.filter((each) => foldName(each.name).includes(text)).map(({ id }) => id));
      return ids.filter((id) => named.has(id));
    },
  };
}

import { and, eq, inArray, type SQL } from "drizzle-orm";
import { newId } from "../../core/ids";
import type { Db, Tables } from "../database";
import { inBatches } from "../queries";
import { type PlacesOfTerms, partsOf, termPartsFor } from "./parts";
import { type Owner, ownedBy } from "./records";

// A segment indexes up to a few thousand records of one account, and its parts never change.
// It numbers its records from the newest, and says which of those places have each term.

export type Segment = Tables["searchSegments"]["$inferSelect"];

/** Null would do, but PostgreSQL does not read an index in order under "is null". */
const NO_GROUP = "";

/** A condition for what a search starts from: an owner's groups, and the segments that are in none. */
export function isUngrouped(db: Db, owner: Owner): SQL | undefined {
  const { searchSegments } = db.tables;
  return and(ownedBy(searchSegments, owner), eq(searchSegments.groupId, NO_GROUP));
}

type Heading = Owner & Pick<Segment, "oldestId" | "newestId" | "weight" | "isGroup" | "checkedAt">;

/** Prepares the rows, so that a transaction has only to call the result. That returns the segment's id. */
export function segmentInserter(
  heading: Heading,
  ids: string[],
  placesOfTerms: PlacesOfTerms,
): (db: Db) => Promise<string> {
  const id = newId();
  const termParts = termPartsFor(placesOfTerms);
  const parts = partsOf(ids, placesOfTerms).map((part) => ({ segmentId: id, ...part }));
  return async (db) => {
    await db.insert(db.tables.searchSegments).values({ ...heading, id, termParts, groupId: NO_GROUP });
    for (const batch of inBatches(parts)) await db.insert(db.tables.searchParts).values(batch);
    return id;
  };
}

/** Returns how many were still there. Their groups go too, and the other members are grouped again later. */
export async function deleteSegments(db: Db, ids: string[]): Promise<number> {
  const { searchSegments } = db.tables;
  const deleted = await db.delete(searchSegments).where(inArray(searchSegments.id, ids)).returning();
  for (const segment of deleted.filter(({ groupId }) => groupId !== NO_GROUP)) {
    const isMember = and(ownedBy(searchSegments, segment), eq(searchSegments.groupId, segment.groupId));
    await db.update(searchSegments).set({ groupId: NO_GROUP }).where(isMember);
    await db.delete(searchSegments).where(eq(searchSegments.id, segment.groupId));
  }
  return deleted.length;
}

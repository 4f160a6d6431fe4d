import { and, eq, gte, inArray } from "drizzle-orm";
import type { Database, Db } from "../database";
import { nextTurn } from "../paging";
import { addPlace, allIdsOf, allTermsOf, type PlacesOfTerms, placesIn } from "./parts";
import type { Owner } from "./records";
import { isUngrouped, type Segment, segmentInserter } from "./segments";
import { propertyTerm, type Term } from "./terms";

// A group says which of its segments have each term, so that a search opens only those. It is stored like a segment,
// with its members' ids in place of records' ids. Each member has a place for each class of its records. So a group also
// shows that a name is common and a status is common, but that no job has both.

const MEMBERS = 16;

/** A segment with more classes than this has several in one place, which only adds candidates. */
const CLASSES = 64;

/** The term that marks the records of a segment's nth class. */
export function classTerm(n: number): Term {
  return propertyTerm("class", `${n % CLASSES}`);
}

export async function membersAt(db: Db, groupId: string, places: bigint): Promise<string[]> {
  const wanted = new Set(placesIn(places).map((place) => Math.floor(place / CLASSES)));
  return (await allIdsOf(db, groupId)).filter((_, member) => wanted.has(member));
}

function addMember(group: PlacesOfTerms, member: number, own: PlacesOfTerms): void {
  const classAt = new Map<number, number>();
  for (let n = 0; n < CLASSES; n++) {
    for (const place of own.get(classTerm(n)) ?? []) classAt.set(place, n);
  }
  for (const [term, places] of own) {
    const classes = new Set<number>();
    for (const place of places) classes.add(classAt.get(place) ?? 0);
    for (const n of classes) addPlace(group, term, member * CLASSES + n);
  }
}

async function makeGroup(database: Database, owner: Owner, members: Segment[]): Promise<void> {
  const ids = members.map(({ id }) => id);
  const placesOfTerms: PlacesOfTerms = new Map();
  for (const [member, id] of ids.entries()) {
    addMember(placesOfTerms, member, await database.read((db) => allTermsOf(db, id)));
    await nextTurn();
  }
  const ends = members.flatMap((member) => [member.oldestId, member.newestId]).sort();
  const [oldestId = "", newestId = ""] = [ends[0], ends.at(-1)];
  const heading = { ...owner, oldestId, newestId, weight: 0, isGroup: true, checkedAt: 0 };
  const insert = segmentInserter(heading, ids, placesOfTerms);
  await nextTurn();
  await database.writeWithoutFlush(async ({ db }) => {
    const { searchSegments } = db.tables;
    const isFreeMember = and(inArray(searchSegments.id, ids), isUngrouped(db, owner));
    // Another node's sweep may have grouped or replaced some of them.
    if ((await db.select().from(searchSegments).where(isFreeMember)).length < ids.length) return;
    const groupId = await insert(db);
    await db.update(searchSegments).set({ groupId }).where(isFreeMember);
  });
}

/** Groups the owner's segments of at least `minWeight`, from the oldest. Fewer than would fill a group are left. */
export async function groupSegments(
  database: Database,
  owner: Owner,
  minWeight: number,
  signal?: AbortSignal,
): Promise<void> {
  const free = await database.read((db) => {
    const { searchSegments } = db.tables;
    const { isGroup, weight, newestId } = searchSegments;
    const isFree = and(isUngrouped(db, owner), eq(isGroup, false), gte(weight, minWeight));
    return db.select().from(searchSegments).where(isFree).orderBy(newestId);
  });
  while (free.length >= MEMBERS && !signal?.aborted) await makeGroup(database, owner, free.splice(0, MEMBERS));
}

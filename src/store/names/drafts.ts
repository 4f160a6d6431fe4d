import type { Database, Db } from "../database";
import { nextTurn } from "../paging";
import { classTerm } from "./groups";
import { addPlace, allIdsOf, type PlacesOfTerms } from "./parts";
import { indexable, type Owner, RECORDS_PER_TURN } from "./records";
import { deleteSegments, segmentInserter } from "./segments";
import type { Term } from "./terms";

// Weights bound the memory that making a segment or a group takes. A record weighs 1, or more if it has many terms.
// A segment weighs what its records do, or more if few of their terms are the same.

const RECORD_TERMS_PER_WEIGHT = 200;
const DISTINCT_TERMS_PER_WEIGHT = 8;

/** One sweep's work on the index. A segment is full at `fullWeight`, and light below half of that. */
export type Sweep = { database: Database; now: number; fullWeight: number; signal?: AbortSignal };

/** `taken` has the batches of ids that were read, with those of records that have gone. */
type Draft = { ids: string[]; placesOfTerms: PlacesOfTerms; weight: number; taken: string[][] };

/** Reads records from the newest, until they weigh `maxWeight`. */
export async function draftSegment(database: Database, owner: Owner, ids: string[], maxWeight: number): Promise<Draft> {
  const draft: Draft = { ids: [], placesOfTerms: new Map(), weight: 0, taken: [] };
  const unread = [...new Set(ids)].sort().reverse();
  const classes = new Map<string, Term>();
  let recordsWeight = 0;
  while (unread.length > 0 && draft.weight < maxWeight) {
    await nextTurn();
    const batch = unread.splice(0, RECORDS_PER_TURN);
    const records = await database.read((db) => indexable(db, owner.list, batch));
    draft.taken.push(batch);
    for (const id of batch) {
      const record = records.get(id);
      if (!record) continue;
      const ownClass = classes.get(record.className) ?? classTerm(classes.size);
      classes.set(record.className, ownClass);
      const place = draft.ids.push(id) - 1;
      for (const term of record.terms.add(ownClass)) addPlace(draft.placesOfTerms, term, place);
      recordsWeight += Math.ceil(record.terms.size / RECORD_TERMS_PER_WEIGHT);
    }
    draft.weight = Math.max(recordsWeight, Math.ceil(draft.placesOfTerms.size / DISTINCT_TERMS_PER_WEIGHT));
  }
  return draft;
}

/** Stores the segment, and in the same transaction removes its records from where they were. */
export async function saveSegment(
  { database, now }: Sweep,
  owner: Owner,
  { ids, placesOfTerms, weight }: Draft,
  removeOld: (db: Db) => Promise<number>,
): Promise<void> {
  const [newestId = "", oldestId = ""] = [ids[0], ids.at(-1)];
  const heading = { ...owner, oldestId, newestId, weight, isGroup: false, checkedAt: now };
  const insert = segmentInserter(heading, ids, placesOfTerms);
  await nextTurn();
  await database.writeWithoutFlush(async ({ db }) => {
    // With nothing left to remove, another node's sweep was first.
    if ((await removeOld(db)) > 0 && ids.length > 0) await insert(db);
  });
}

/** Replaces the segments by one, which has those of their records that still exist. */
export async function rewriteSegments(sweep: Sweep, owner: Owner, segmentIds: string[]): Promise<void> {
  const { database } = sweep;
  const ids: string[][] = [];
  for (const id of segmentIds) ids.push(await database.read((db) => allIdsOf(db, id)));
  const draft = await draftSegment(database, owner, ids.flat(), Number.POSITIVE_INFINITY);
  await saveSegment(sweep, owner, draft, (db) => deleteSegments(db, segmentIds));
}

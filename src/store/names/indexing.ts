import { and, between, desc, eq, gt, gte, inArray, isNotNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { newId } from "../../core/ids";
import { FILE_LEASE_MS } from "../../core/records";
import type { Database, Db } from "../database";
import { nextTurn } from "../paging";
import { fixedLimit, inBatches } from "../queries";
import { type Owner, ownedBy, termsOf } from "./records";
import { allIdsOf, partsOf } from "./segments";

// The sweep moves records from the backlog into segments, so that storing a record costs only its row in the backlog.
// A record weighs 1, or more if it has many terms. Weights bound the memory that making a segment takes.

/** A backlog shorter than this is as quickly searched as it is. */
const MIN_BACKLOG = 64;
const FULL_WEIGHT = 4096;
const TERMS_PER_WEIGHT = 200;
const RECORDS_PER_TURN = 128;

/** After an upgrade the backlog is the whole history, and the sweep has other work too. */
const WEIGHT_PER_SWEEP = 100_000;

type Draft = { ids: string[]; placesOfTerms: Map<string, number[]>; weight: number; taken: string[] };

/** Reads records from the newest, until they weigh `maxWeight`. */
async function draftSegment(database: Database, owner: Owner, ids: string[], maxWeight: number): Promise<Draft> {
  const draft: Draft = { ids: [], placesOfTerms: new Map(), weight: 0, taken: [] };
  const unread = [...new Set(ids)].sort().reverse();
  while (unread.length > 0 && draft.weight < maxWeight) {
    await nextTurn();
    const batch = unread.splice(0, RECORDS_PER_TURN);
    const termsById = await database.read((db) => termsOf(db, owner.list, batch));
    draft.taken.push(...batch);
    for (const id of batch) {
      const terms = termsById.get(id);
      if (!terms) continue;
      const place = draft.ids.push(id) - 1;
      draft.weight += Math.ceil(terms.size / TERMS_PER_WEIGHT);
      for (const term of terms) {
        const places = draft.placesOfTerms.get(term);
        if (places) places.push(place);
        else draft.placesOfTerms.set(term, [place]);
      }
    }
  }
  return draft;
}

/** Stores the segment, and in the same transaction removes its records from where they were. */
async function saveSegment(
  database: Database,
  owner: Owner,
  { ids, placesOfTerms, weight }: Draft,
  removeOld: (db: Db) => Promise<number>,
): Promise<void> {
  const segmentId = newId();
  const parts = partsOf(ids, placesOfTerms).map((part) => ({ segmentId, ...part }));
  const [newestId, oldestId] = [ids[0], ids.at(-1)];
  await nextTurn();
  await database.writeWithoutFlush(async ({ db }) => {
    // With nothing left to remove, another node's sweep was first.
    if ((await removeOld(db)) === 0 || !newestId || !oldestId) return;
    await db.insert(db.tables.searchSegments).values({ id: segmentId, ...owner, oldestId, newestId, weight });
    for (const batch of inBatches(parts)) await db.insert(db.tables.searchParts).values(batch);
  });
}

/**
 * A job is indexed once it has ended, when its status and results are final. What came through Gotenberg's port never
 * is, because a segment keeps traces of a name until all its records have gone.
 */
function isSettled(db: Db, list: Owner["list"], now: number): SQL {
  const { files, jobs, searchBacklog } = db.tables;
  const isLasting = and(eq(files.id, searchBacklog.id), gt(files.expiresAt, now + 10 * FILE_LEASE_MS));
  const hasEnded = and(eq(jobs.id, searchBacklog.id), isNotNull(jobs.completedAt), ne(jobs.kind, "transient"));
  if (list === "files") return sql`(select 1 from ${files} where ${isLasting}) = 1`;
  return sql`(select 1 from ${jobs} where ${hasEnded}) = 1`;
}

/** Returns the weight that it indexed, which is 0 if too little was waiting. */
async function indexBacklog(database: Database, owner: Owner, now: number): Promise<number> {
  const rows = await database.read((db) => {
    const { searchBacklog } = db.tables;
    return db
      .select({ id: searchBacklog.id })
      .from(searchBacklog)
      .where(and(ownedBy(searchBacklog, owner), isSettled(db, owner.list, now)))
      .orderBy(desc(searchBacklog.id))
      .limit(fixedLimit(FULL_WEIGHT));
  });
  if (rows.length < MIN_BACKLOG) return 0;
  const ids = rows.map(({ id }) => id);
  const draft = await draftSegment(database, owner, ids, FULL_WEIGHT);
  await saveSegment(database, owner, draft, async (db) => {
    const { searchBacklog } = db.tables;
    let removed = 0;
    for (const batch of inBatches(draft.taken)) {
      const isTaken = and(inArray(searchBacklog.id, batch), eq(searchBacklog.list, owner.list));
      removed += (await db.delete(searchBacklog).where(isTaken).returning({ id: searchBacklog.id })).length;
    }
    return removed;
  });
  return draft.weight;
}

/** Once an account's light segments weigh as much as a full one, they become one. */
async function mergeLightSegments(database: Database, owner: Owner): Promise<void> {
  const light = await database.read((db) => {
    const { searchSegments } = db.tables;
    const isLight = and(ownedBy(searchSegments, owner), lt(searchSegments.weight, FULL_WEIGHT / 2));
    return db.select().from(searchSegments).where(isLight);
  });
  if (light.reduce((sum, { weight }) => sum + weight, 0) < FULL_WEIGHT) return;
  const segmentIds = light.map(({ id }) => id);
  const ids = await database.read((db) => allIdsOf(db, segmentIds));
  const draft = await draftSegment(database, owner, ids, Number.POSITIVE_INFINITY);
  await saveSegment(database, owner, draft, (db) => deleteSegments(db, segmentIds));
}

async function deleteSegments(db: Db, ids: string[]): Promise<number> {
  const { searchSegments } = db.tables;
  return (await db.delete(searchSegments).where(inArray(searchSegments.id, ids)).returning()).length;
}

/** The segments in whose range of ids the account has no record left. */
function emptiedSegments(db: Db): Promise<{ id: string }[]> {
  const { files, jobs, searchSegments } = db.tables;
  const { id, list, accountId, oldestId, newestId } = searchSegments;
  const isFile = and(eq(files.accountId, accountId), between(files.id, oldestId, newestId));
  const isListed = inArray(jobs.kind, ["conversion", "job"]);
  const isJob = and(eq(jobs.accountId, accountId), isListed, between(jobs.id, oldestId, newestId));
  const survivor = sql`case when ${list} = 'files' then (select 1 from ${files} where ${isFile} limit 1)
    else (select 1 from ${jobs} where ${isJob} limit 1) end`;
  return db.select({ id }).from(searchSegments).where(sql`${survivor} is null`);
}

function ownersWithBacklog(db: Db): Promise<Owner[]> {
  const { searchBacklog } = db.tables;
  const { accountId, list } = searchBacklog;
  return db
    .select({ accountId, list })
    .from(searchBacklog)
    .groupBy(accountId, list)
    .having(gte(sql`count(*)`, MIN_BACKLOG));
}

/** Returns true if it stopped before all was indexed. */
export async function indexNames(database: Database, now: number, signal?: AbortSignal): Promise<boolean> {
  for (const { id } of await database.read(emptiedSegments)) {
    if (signal?.aborted) return true;
    await database.writeWithoutFlush(({ db }) => deleteSegments(db, [id]));
    await nextTurn();
  }
  const owners = await database.read(ownersWithBacklog);
  let weight = 0;
  for (let owner = owners.shift(); owner; owner = owners.shift()) {
    if (signal?.aborted || weight >= WEIGHT_PER_SWEEP) return true;
    const added = await indexBacklog(database, owner, now);
    if (added === 0) continue;
    weight += added;
    await mergeLightSegments(database, owner);
    // Accounts take turns, so that one long history does not hold up the others.
    owners.push(owner);
  }
  return false;
}

import { and, desc, eq, gt, gte, isNotNull, lt, ne, type SQL, sql } from "drizzle-orm";
import { FILE_LEASE_MS } from "../../core/records";
import type { Database, Db } from "../database";
import { fixedLimit } from "../queries";
import { draftSegment, rewriteSegments, type Sweep, saveSegment } from "./drafts";
import { groupSegments } from "./groups";
import { pruneSegments } from "./pruning";
import { type Owner, ownedBy, removeFromBacklog } from "./records";
import { isUngrouped } from "./segments";

// The sweep moves records from the backlog into segments, so that storing a record costs only its row in the backlog.

/** A backlog shorter than this is as quickly searched as it is. */
const MIN_BACKLOG = 64;
const FULL_WEIGHT = 4096;
const MAX_LIGHT_SEGMENTS = 16;

/** After an upgrade the backlog is the whole history, and the sweep has other work too. */
const WEIGHT_PER_SWEEP = 100_000;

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
async function indexBacklog(sweep: Sweep, owner: Owner): Promise<number> {
  const { database, now, fullWeight } = sweep;
  const rows = await database.read((db) => {
    const { searchBacklog } = db.tables;
    return db
      .select({ id: searchBacklog.id })
      .from(searchBacklog)
      .where(and(ownedBy(searchBacklog, owner), isSettled(db, owner.list, now)))
      .orderBy(desc(searchBacklog.id))
      .limit(fixedLimit(fullWeight));
  });
  if (rows.length < MIN_BACKLOG) return 0;
  const ids = rows.map(({ id }) => id);
  const draft = await draftSegment(database, owner, ids, fullWeight);
  await saveSegment(sweep, owner, draft, async (db) => {
    let removed = 0;
    for (const batch of draft.taken) removed += await removeFromBacklog(db, owner.list, batch);
    return removed;
  });
  return draft.weight;
}

/** Light segments become one when they are many, or weigh as much as a full one. The heavier ones form groups. */
async function combineSegments(sweep: Sweep, owner: Owner): Promise<void> {
  const { database, fullWeight, signal } = sweep;
  const light = await database.read((db) => {
    const { searchSegments } = db.tables;
    const { isGroup, weight, newestId } = searchSegments;
    const isLight = and(isUngrouped(db, owner), eq(isGroup, false), lt(weight, fullWeight / 2));
    return db.select().from(searchSegments).where(isLight).orderBy(newestId);
  });
  let ids: string[] = [];
  let weight = 0;
  for (const segment of light) {
    ids.push(segment.id);
    weight += segment.weight;
    if (weight < fullWeight && ids.length < MAX_LIGHT_SEGMENTS) continue;
    await rewriteSegments(sweep, owner, ids);
    [ids, weight] = [[], 0];
  }
  await groupSegments(database, owner, fullWeight / 2, signal);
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
export async function indexNames(
  database: Database,
  now: number,
  signal?: AbortSignal,
  fullWeight = FULL_WEIGHT,
): Promise<boolean> {
  const sweep: Sweep = { database, now, fullWeight, signal };
  for (const owner of await pruneSegments(sweep)) {
    if (signal?.aborted) return true;
    await combineSegments(sweep, owner);
  }
  const owners = await database.read(ownersWithBacklog);
  let weight = 0;
  for (let owner = owners.shift(); owner; owner = owners.shift()) {
    if (signal?.aborted || weight >= WEIGHT_PER_SWEEP) return true;
    const added = await indexBacklog(sweep, owner);
    if (added === 0) continue;
    weight += added;
    await combineSegments(sweep, owner);
    // Accounts take turns, so that one long history does not hold up the others.
    owners.push(owner);
  }
  return false;
}

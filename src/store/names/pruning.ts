import { and, between, eq, inArray, notBetween, sql } from "drizzle-orm";
import { HOUR_MS } from "../../core/units";
import type { Db } from "../database";
import { nextTurn } from "../paging";
import { rewriteSegments, type Sweep } from "./drafts";
import { allIdsOf } from "./parts";
import { namesOf, type Owner } from "./records";
import { deleteSegments, type Segment } from "./segments";

// Deleting a record leaves its segment as it is, and a search then checks that id in vain.
// So the sweep drops segments that have lost all their records, and rewrites those that have lost most.

const CHECK_EVERY_MS = HOUR_MS;
const CHECKS_PER_SWEEP = 16;
const SAMPLE_SIZE = 64;

/** The segments in whose range of ids the account has no record left. */
function emptiedSegments(db: Db): Promise<Segment[]> {
  const { files, jobs, searchSegments } = db.tables;
  const { list, accountId, oldestId, newestId, isGroup } = searchSegments;
  const isFile = and(eq(files.accountId, accountId), between(files.id, oldestId, newestId));
  const isListed = inArray(jobs.kind, ["conversion", "job"]);
  const isJob = and(eq(jobs.accountId, accountId), isListed, between(jobs.id, oldestId, newestId));
  const survivor = sql`case when ${list} = 'files' then (select 1 from ${files} where ${isFile} limit 1)
    else (select 1 from ${jobs} where ${isJob} limit 1) end`;
  return db
    .select()
    .from(searchSegments)
    .where(and(eq(isGroup, false), sql`${survivor} is null`));
}

/** One that was checked in the future is due too, since the clock has been set back. */
function dueSegments(db: Db, now: number): Promise<Segment[]> {
  const { searchSegments } = db.tables;
  const { isGroup, checkedAt } = searchSegments;
  const isDue = and(eq(isGroup, false), notBetween(checkedAt, now - CHECK_EVERY_MS, now + CHECK_EVERY_MS));
  return db.select().from(searchSegments).where(isDue).orderBy(checkedAt).limit(CHECKS_PER_SWEEP);
}

async function hasLostMost(db: Db, { id, list }: Segment): Promise<boolean> {
  const ids = await allIdsOf(db, id);
  const sample = ids.filter(() => Math.random() * ids.length < SAMPLE_SIZE);
  if (sample.length === 0) return false;
  const survivors = new Set((await namesOf(db, list, sample)).map((record) => record.id));
  return survivors.size < sample.length / 2;
}

/** Returns the owners of the segments that it dropped or checked. */
export async function pruneSegments(sweep: Sweep): Promise<Owner[]> {
  const { database, now, signal } = sweep;
  const visited = new Map<string, Owner>();
  function visit({ accountId, list }: Segment): Owner {
    visited.set(`${list} ${accountId}`, { accountId, list });
    return { accountId, list };
  }
  for (const segment of await database.read(emptiedSegments)) {
    if (signal?.aborted) break;
    visit(segment);
    await database.writeWithoutFlush(({ db }) => deleteSegments(db, [segment.id]));
    await nextTurn();
  }
  for (const segment of await database.read((db) => dueSegments(db, now))) {
    if (signal?.aborted) break;
    const owner = visit(segment);
    if (await database.read((db) => hasLostMost(db, segment))) await rewriteSegments(sweep, owner, [segment.id]);
    await database.writeWithoutFlush(async ({ db }) => {
      const { searchSegments } = db.tables;
      await db.update(searchSegments).set({ checkedAt: now }).where(eq(searchSegments.id, segment.id));
    });
    await nextTurn();
  }
  return [...visited.values()];
}

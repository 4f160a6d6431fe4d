import { and, eq, gt, is, lte, or, type SQL, sql } from "drizzle-orm";
import { PgTable } from "drizzle-orm/pg-core";
import type { Family } from "../core/families";
import { HIGHEST_PRIORITY } from "../core/tiers";
import { MINUTE_MS } from "../core/units";
import type { Db, Tables } from "./database";
import { fixedLimit, placeholder, prepared } from "./queries";

/** A job that has waited for this long has the highest priority, whatever its tier. */
const AGEING_MS = MINUTE_MS;

/** No job is put off for this long. A time that is further ahead was written before the clock was set back. */
const MOST_AHEAD_MS = MINUTE_MS;

/** What a worker has room for. */
export type Vacancy = {
  family: Family;
  now: number;
  /** Given for the quick room, which takes only quick jobs, and none of these accounts. */
  quickExcept?: readonly string[];
  /** In a cluster, the ids of what the worker has installed, as a JSON list. Without it, any job will do. */
  installed?: string;
};

/** `usedMs` is that of the share of the job's account. */
export type NextJob = { id: string; usedMs: number };

/** Written out, because a partial index is only used when its condition is not a bound value. */
export function isQueued(jobs: Tables["jobs"]): SQL {
  return sql`${jobs.status} = 'queued'`;
}

/** A single machine has nobody to leave a job to, so it takes each one, and says what is missing. */
function suitsWorker(jobs: Tables["jobs"]): SQL | undefined {
  if (!is(jobs, PgTable)) return undefined;
  return sql`coalesce(${jobs.needs}::jsonb <@ ${placeholder("installed")}::jsonb, true)`;
}

/** Selects the jobs that may start. Every search for a job goes through this, and `findNextJob` fills its placeholders. */
function isReady(jobs: Tables["jobs"]): SQL | undefined {
  // The `+ 0` keeps the planner off the index on run_at, after which it would have to sort the whole queue.
  const runAt = sql`${jobs.runAt} + 0`;
  const isDue = or(lte(runAt, placeholder("now")), gt(runAt, placeholder("horizon")));
  return and(isQueued(jobs), eq(jobs.family, placeholder("family")), isDue, suitsWorker(jobs));
}

type Conditions = { ofShare?: SQL; ofCandidates?: SQL; ofOldest?: SQL };

/**
 * Walks the family's shares from the least used, and looks at each account's oldest candidate until one will do.
 * So the work does not grow with the number of jobs, but for those that this worker lacks the engines for.
 */
function searchShares(conditionsOf: (tables: Tables) => Conditions) {
  return prepared((db, tables) => {
    const { jobs, shares } = tables;
    const { ofShare, ofCandidates, ofOldest = sql`true` } = conditionsOf(tables);
    const oldest = db
      .select({ id: sql`case when ${ofOldest} then ${jobs.id} end` })
      .from(jobs)
      .where(and(isReady(jobs), eq(jobs.accountId, shares.accountId), ofCandidates))
      .orderBy(jobs.queuedAt, jobs.id)
      .limit(fixedLimit(1));
    return db
      .select({ id: sql<string>`(${oldest})`, usedMs: shares.usedMs })
      .from(shares)
      .where(and(eq(shares.family, placeholder("family")), ofShare, sql`(${oldest}) is not null`))
      .orderBy(shares.usedMs, shares.firstJobId)
      .limit(fixedLimit(1));
  });
}

const firstOfAll = searchShares(() => ({}));

const firstUrgent = searchShares(({ jobs }) => ({
  ofOldest: or(
    lte(jobs.priority, HIGHEST_PRIORITY),
    lte(jobs.queuedAt, placeholder("agedAt")),
    gt(jobs.queuedAt, placeholder("horizon")),
  ),
}));

const firstQuick = searchShares(({ jobs, shares }) => ({
  // A prepared query cannot take a list, so the accounts' ids come as one text.
  ofShare: sql`cast(${placeholder("except")} as text) not like '%' || ${shares.accountId} || '%'`,
  ofCandidates: sql`${jobs.workClass} = 'quick'`,
}));

const soonestDelayed = prepared((db, { jobs }) =>
  db
    .select({ runAt: jobs.runAt })
    .from(jobs)
    .where(and(isQueued(jobs), eq(jobs.family, placeholder("family")), gt(jobs.runAt, placeholder("now"))))
    .orderBy(jobs.runAt)
    .limit(fixedLimit(1)),
);

/**
 * A slot goes by priority, then to the account that has used the least time, then to its oldest job.
 * The quick room pays no heed to priority, or one paid account could keep every free one out of it.
 */
export async function findNextJob(db: Db, vacancy: Vacancy): Promise<NextJob | undefined> {
  const { quickExcept, now, installed = null } = vacancy;
  const values = { ...vacancy, installed, horizon: now + MOST_AHEAD_MS };
  if (quickExcept) return (await firstQuick(db, { ...values, except: quickExcept.join() }))[0];
  const [urgent] = await firstUrgent(db, { ...values, agedAt: now - AGEING_MS });
  return urgent ?? (await firstOfAll(db, values))[0];
}

/** When the next job that is backing off may start. */
export async function nextRunAt(db: Db, family: Family, now: number): Promise<number | undefined> {
  const [soonest] = await soonestDelayed(db, { family, now });
  return soonest?.runAt;
}

import { and, eq, gte, sql } from "drizzle-orm";
import type { OverviewStore } from "../core/console-store";
import { HOUR_MS } from "../core/units";
import type { Db, JobRow } from "./database";
import { placeholder, prepared } from "./queries";

// How many of the stored jobs ended in each period, so that statistics need not read the jobs themselves.

/** Every step of the console's chart is a multiple of this. The periods are stored, so a change takes a migration. */
const SHORT_MS = HOUR_MS / 24;

type Ended = Pick<JobRow, "status" | "errorCode" | "completedAt">;

const addToCounts = prepared((db, { endingCounts: counts }) => {
  const outcome = { status: placeholder("status"), errorCode: placeholder("errorCode"), count: placeholder("change") };
  return db
    .insert(counts)
    .values([
      { periodMs: SHORT_MS, startsAt: placeholder("shortStart"), ...outcome },
      { periodMs: HOUR_MS, startsAt: placeholder("hourStart"), ...outcome },
    ])
    .onConflictDoUpdate({
      target: [counts.periodMs, counts.startsAt, counts.status, counts.errorCode],
      set: { count: sql`${counts.count} + excluded.count` },
    });
});

const deleteEmptyCounts = prepared((db, { endingCounts: counts }) => {
  const isShort = and(eq(counts.periodMs, SHORT_MS), eq(counts.startsAt, placeholder("shortStart")));
  const isHour = and(eq(counts.periodMs, HOUR_MS), eq(counts.startsAt, placeholder("hourStart")));
  return db.delete(counts).where(sql`(${isShort} or ${isHour}) and ${counts.count} <= 0`);
});

function placeOf({ status, errorCode, completedAt }: Ended): Record<string, unknown> {
  const startOf = (periodMs: number): number => Math.floor((completedAt ?? 0) / periodMs) * periodMs;
  return { status, errorCode: errorCode ?? "", shortStart: startOf(SHORT_MS), hourStart: startOf(HOUR_MS) };
}

export async function countEnding(db: Db, job: Ended): Promise<void> {
  await addToCounts(db, { ...placeOf(job), change: 1 });
}

/** For jobs whose records have been deleted. */
export async function uncountEndings(db: Db, jobs: Ended[]): Promise<void> {
  for (const alike of Map.groupBy(jobs.map(placeOf), (place) => JSON.stringify(place)).values()) {
    await addToCounts(db, { ...alike[0], change: -alike.length });
    await deleteEmptyCounts(db, { ...alike[0] });
  }
}

export function endingsSince(db: Db, since: number, stepMs: number): ReturnType<OverviewStore["endings"]> {
  const { endingCounts: counts } = db.tables;
  const periodMs = stepMs % HOUR_MS === 0 && since % HOUR_MS === 0 ? HOUR_MS : SHORT_MS;
  // PostgreSQL could not tell that two bound values are the same, and would refuse the grouping.
  const step = sql`${counts.startsAt} / ${sql.raw(`${Math.round(stepMs)}`)}`.mapWith(Number);
  const errorCode = sql<string | null>`nullif(${counts.errorCode}, '')`;
  return db
    .select({ step, status: counts.status, errorCode, count: sql`sum(${counts.count})`.mapWith(Number) })
    .from(counts)
    .where(and(eq(counts.periodMs, periodMs), gte(counts.startsAt, since)))
    .groupBy(step, counts.status, counts.errorCode);
}

import { setImmediate } from "node:timers/promises";
import { and, type Column, desc, eq, gte, inArray, type SQL, sql } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import type { PageRequest } from "../core/store";
import type { Db } from "./database";

// A list takes its candidates from one index, newest first, and checks them against the whole filter.
// Where the index covers the filter, the first slice of candidates is the page. No query reads more than a slice.

const SLICE_ROWS = 500;

/** Sorts after every id. */
const AFTER_ALL = "~";

/** Gives the newest ids below `before`, as a query or as a list. It gives fewer than `count` only at the end. */
export type Candidates = (before: string, count: number) => SQL | Promise<string[]>;

/** A column of an index, and the value that it must have. */
export type Key = [column: Column, value: string];

/** The newest ids in an index that consists of the keys' columns and then the id. */
export function newestWith(id: PgColumn, keys: [...Key[], Key]): Candidates {
  const [last, value] = keys.at(-1) as Key;
  const leading = keys.slice(0, -1).map(([column, wanted]) => eq(column, wanted));
  return (before, count) => {
    // The last key is written as a range. Given an equality, PostgreSQL may walk the primary key and hope for matches.
    const where = and(...leading, gte(last, value), sql`(${last}, ${id}) < (${value}, ${before})`);
    const order = sql`${last} desc, ${id} desc`;
    return sql`select ${id} as id from ${id.table} where ${where} order by ${order} limit ${sql.raw(`${count}`)}`;
  };
}

/** The newest ids of several ranges of an index. */
export function merged(ranges: Candidates[]): Candidates {
  return (before, count) => {
    const parts = ranges.map((range) => sql`select id from (${range(before, count)}) as part`);
    return sql`${sql.join(parts, sql` union all `)} order by id desc limit ${sql.raw(`${count}`)}`;
  };
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** However many long searches are under way, only one slice runs in each turn of the event loop. */
export function nextTurn(): Promise<unknown> {
  lastTurn = lastTurn.then(() => setImmediate());
  return lastTurn;
}

export type Search = {
  id: PgColumn;
  candidates: Candidates;
  matches: SQL | undefined;
  /** The part of the filter that SQL cannot check. It keeps the order of the ids. */
  narrow?: (ids: string[]) => Promise<string[]>;
};

/** The filter as a value, in which form it cannot tempt the planner away from the candidates' index. */
function verdict({ matches }: Search): SQL {
  return sql`case when ${matches} then 1 else 0 end`;
}

/** Returns the ids on a page, newest first. */
export async function findIds(db: Db, search: Search, page: PageRequest): Promise<string[]> {
  const { id, candidates } = search;
  const found: string[] = [];
  let before = page.before ?? AFTER_ALL;
  let count = Math.min(page.limit, SLICE_ROWS);
  for (;;) {
    const slice = await candidates(before, count);
    const rows = await db
      .select({ id: sql<string>`${id}`, matches: verdict(search).mapWith(Number) })
      .from(id.table)
      .where(Array.isArray(slice) ? inArray(id, slice) : sql`${id} in (${slice})`);
    rows.sort((a, b) => (a.id < b.id ? 1 : -1));
    const matching = rows.filter((row) => row.matches).map((row) => row.id);
    found.push(...(search.narrow ? await search.narrow(matching) : matching));
    const seen = Array.isArray(slice) ? slice : rows.map((row) => row.id);
    if (found.length >= page.limit || seen.length < count) return found.slice(0, page.limit);
    before = seen.at(-1) ?? "";
    count = Math.min(2 * count, SLICE_ROWS);
    await nextTurn();
    if (page.hungUp?.aborted) return found;
  }
}

/** Returns the rows on a page. One that is deleted or changed after its id was found gives its place to the next. */
export async function findRows<Table extends PgTable>(
  db: Db,
  table: Table,
  search: Search,
  page: PageRequest,
): Promise<Table["$inferSelect"][]> {
  const rows: Table["$inferSelect"][] = [];
  let { before } = page;
  for (;;) {
    const limit = Math.min(page.limit - rows.length, SLICE_ROWS);
    const ids = await findIds(db, search, { ...page, before, limit });
    const stillMatches = and(inArray(search.id, ids), sql`${verdict(search)} = 1`);
    rows.push(
      ...(await db
        .select()
        .from(table as PgTable)
        .where(stillMatches)
        .orderBy(desc(search.id))),
    );
    if (ids.length < limit || rows.length === page.limit) return rows;
    before = ids.at(-1);
  }
}

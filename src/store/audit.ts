import { and, desc, eq, gt, gte, lt, type SQL, sql } from "drizzle-orm";
import type { AuditFilter, AuditStore } from "../core/audit";
import { newId } from "../core/ids";
import type { AuditEntry } from "../core/records";
import type { Database, Db } from "./database";
import { equalIfGiven, fixedLimit, inserter } from "./queries";

// The log is in the order of time and then id. Each combination of filters has an index that ends in those two.

const PAGE_ROWS = 1000;

type Row = AuditEntry & { id: string };

const insertEntries = inserter("audit");

export async function addAudit(db: Db, entry: AuditEntry | undefined): Promise<void> {
  if (entry) await insertEntries(db, [{ id: newId(), ...entry }]);
}

function passes({ tables: { audit } }: Db, { event, account, actor, since, until }: AuditFilter): SQL | undefined {
  return and(
    equalIfGiven(audit.event, event),
    equalIfGiven(audit.account, account),
    equalIfGiven(audit.actor, actor),
    since === undefined ? undefined : gte(audit.at, since),
    until === undefined ? undefined : lt(audit.at, until),
  );
}

function entriesAfter(db: Db, filter: AuditFilter, last: Row | undefined): Promise<Row[]> {
  const { audit } = db.tables;
  // The last entry is the closer bound, so the index is read from there.
  const condition = last
    ? and(passes(db, { ...filter, since: undefined }), sql`(${audit.at}, ${audit.id}) > (${last.at}, ${last.id})`)
    : passes(db, filter);
  return db.select().from(audit).where(condition).orderBy(audit.at, audit.id).limit(fixedLimit(PAGE_ROWS));
}

async function entriesBefore(db: Db, filter: AuditFilter, before: string | undefined, limit: number): Promise<Row[]> {
  const { audit } = db.tables;
  let condition = passes(db, filter);
  if (before !== undefined) {
    const [last] = await db.select().from(audit).where(eq(audit.id, before));
    if (!last) return [];
    if (filter.until === undefined || last.at < filter.until) {
      const isOlder = sql`(${audit.at}, ${audit.id}) < (${last.at}, ${last.id})`;
      condition = and(passes(db, { ...filter, until: undefined }), isOlder);
    }
  }
  return db.select().from(audit).where(condition).orderBy(desc(audit.at), desc(audit.id)).limit(limit);
}

/** Hops from one event to the next in the index, where `select distinct` would read every entry. */
async function distinctEvents(db: Db): Promise<string[]> {
  const { audit } = db.tables;
  const events: string[] = [];
  while (true) {
    const isLater = gt(audit.event, events.at(-1) ?? "");
    const [next] = await db.select({ event: audit.event }).from(audit).where(isLater).orderBy(audit.event).limit(1);
    if (!next) return events;
    events.push(next.event);
  }
}

export function auditStore(database: Database): AuditStore {
  return {
    add: (entry) => database.write(({ db }) => addAudit(db, entry)),

    async *entries(filter = {}) {
      let last: Row | undefined;
      while (true) {
        const page = await database.read((db) => entriesAfter(db, filter, last));
        for (const { id: _, ...entry } of page) yield entry;
        if (page.length < PAGE_ROWS) return;
        last = page.at(-1);
      }
    },

    page: (filter, before, limit) => database.read((db) => entriesBefore(db, filter, before, limit)),

    events: () => database.read(distinctEvents),
  };
}

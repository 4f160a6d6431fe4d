import { gt } from "drizzle-orm";
import { newId } from "../core/ids";
import type { AuditEntry } from "../core/records";
import type { AuditStore } from "../core/store";
import type { Database, Db } from "./database";
import { inserter, placeholder, prepared } from "./queries";

const PAGE_ROWS = 1000;

const insertEntries = inserter("audit");

const entriesAfter = prepared((db, { audit }) =>
  db
    .select()
    .from(audit)
    .where(gt(audit.id, placeholder("after")))
    .orderBy(audit.id)
    .limit(PAGE_ROWS),
);

export async function addAudit(db: Db, entry: AuditEntry | undefined): Promise<void> {
  if (entry) await insertEntries(db, [{ id: newId(), ...entry }]);
}

export function auditStore(database: Database): AuditStore {
  return {
    add: (entry) => database.write(({ db }) => addAudit(db, entry)),

    async *entries() {
      let after = "";
      while (true) {
        const page = await database.read((db) => entriesAfter(db, { after }));
        for (const { id, ...entry } of page) {
          after = id;
          yield entry;
        }
        if (page.length < PAGE_ROWS) return;
      }
    },
  };
}

import { gt } from "drizzle-orm";
import { newId } from "../core/ids";
import type { AuditEntry } from "../core/records";
import type { AuditStore } from "../core/store";
import { type Database, type Db, inserter } from "./database";
import { audit } from "./schema";

const PAGE = 1000;

const insertEntry = inserter(audit);

export async function addAudit(db: Db, entry: AuditEntry | undefined): Promise<void> {
  if (entry) await insertEntry(db, { id: newId(), ...entry });
}

export function auditStore(database: Database): AuditStore {
  return {
    add: (entry) => database.write(({ db }) => addAudit(db, entry)),

    async *entries() {
      for (let after = ""; ; ) {
        const page = await database.reader
          .select()
          .from(audit)
          .where(gt(audit.id, after))
          .orderBy(audit.id)
          .limit(PAGE);
        for (const { id, ...entry } of page) {
          after = id;
          yield entry;
        }
        if (page.length < PAGE) return;
      }
    },
  };
}

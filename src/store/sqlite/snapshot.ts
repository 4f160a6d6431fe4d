import { renameSync, rmSync, writeFileSync } from "node:fs";
import { errnoOf, messageOf } from "../../core/errors";
import { type Connection, openConnection, schemaVersionOf } from "./connection";

/** The record that owns a stored object: a file, or an upload that is not finalized. */
export type ObjectOwner = { table: "files" | "reservations"; id: string; storageKey: string };

/** The database as it was at one moment, while the server goes on writing. */
export type Snapshot = Disposable & {
  schema: number;
  /** Newest first, because those are the likeliest to be deleted soon. */
  owners(): Iterable<ObjectOwner>;
  /** Whether the record is also in the database as it is now. */
  stillExists(owner: ObjectOwner): boolean;
  save(path: string): Promise<void>;
};

export function openSnapshot(path: string): Snapshot {
  const frozen = openConnection(path);
  const live = openConnection(path);
  frozen.exec("begin");
  return {
    // The transaction's first read fixes what it sees.
    schema: schemaVersionOf(frozen),
    *owners() {
      for (const table of ["reservations", "files"]) {
        const query = `select '${table}' as "table", id, storage_key as storageKey from ${table} order by rowid desc`;
        yield* frozen.prepare<[], ObjectOwner>(query).iterate();
      }
    },
    stillExists: ({ table, id }) => live.prepare(`select 1 from ${table} where id = ?`).get(id) !== undefined,
    save: async (copy) => void (await frozen.backup(copy)),
    [Symbol.dispose]() {
      frozen.close();
      live.close();
    },
  };
}

/** The copy is whole or absent after a crash. */
export function copyDatabase(connection: Connection, path: string): void {
  const partial = `${path}.new`;
  try {
    rmSync(partial, { force: true });
    writeFileSync(partial, "", { mode: 0o600, flag: "wx" });
    connection.prepare("vacuum into ?").run(partial);
    writeFileSync(partial, "", { flag: "a", flush: true });
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}

/** What is wrong with a database file, if anything is. */
export function damageIn(path: string): string | undefined {
  const connection = openConnection(path);
  try {
    if (schemaVersionOf(connection) < 1) return "it is not a convertd database";
    const verdict = connection.pragma("quick_check(1)", { simple: true }) as string;
    return verdict === "ok" ? undefined : verdict;
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? "")) throw error;
    return messageOf(error);
  } finally {
    connection.close();
  }
}

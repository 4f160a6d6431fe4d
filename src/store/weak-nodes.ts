import { eq, gte, lt, or } from "drizzle-orm";
import type { WeakNodeStore } from "../core/console-store";
import type { Database } from "./database";

export function weakNodeStore(database: Database): WeakNodeStore {
  return {
    report: (node, staleBefore) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { weakNodes } = db.tables;
        await db.delete(weakNodes).where(or(eq(weakNodes.id, node.id), lt(weakNodes.seenAt, staleBefore)));
        await db.insert(weakNodes).values(node);
      }),

    withdraw: (id) =>
      database.writeWithoutFlush(async ({ db }) => {
        const { weakNodes } = db.tables;
        await db.delete(weakNodes).where(eq(weakNodes.id, id));
      }),

    seenSince: (time) =>
      database.read((db) => {
        const { weakNodes } = db.tables;
        return db.select().from(weakNodes).where(gte(weakNodes.seenAt, time)).orderBy(weakNodes.name);
      }),
  };
}

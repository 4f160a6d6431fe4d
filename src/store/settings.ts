import { eq } from "drizzle-orm";
import type { SettingStore } from "../core/store";
import { type Database, prepared, slot } from "./database";
import { settings } from "./schema";

const settingNamed = prepared((db) =>
  db
    .select()
    .from(settings)
    .where(eq(settings.name, slot("name"))),
);

export function settingStore(database: Database): SettingStore {
  return {
    get: async (name) => (await settingNamed(database.reader).get({ name }))?.value,

    set: (name, value) =>
      database.write(async ({ db }) => {
        await db.insert(settings).values({ name, value }).onConflictDoUpdate({ target: settings.name, set: { value } });
      }),
  };
}

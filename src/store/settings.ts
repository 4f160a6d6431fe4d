import { eq } from "drizzle-orm";
import type { SettingStore } from "../core/store";
import type { Database } from "./database";
import { placeholder, prepared } from "./queries";

const settingNamed = prepared((db, { settings }) =>
  db
    .select()
    .from(settings)
    .where(eq(settings.name, placeholder("name"))),
);

export function settingStore(database: Database): SettingStore {
  return {
    get: (name) =>
      database.read(async (db) => {
        const [setting] = await settingNamed(db, { name });
        return setting?.value;
      }),

    set: (name, value) =>
      database.write(async ({ db }) => {
        const { settings } = db.tables;
        await db.insert(settings).values({ name, value }).onConflictDoUpdate({ target: settings.name, set: { value } });
      }),
  };
}

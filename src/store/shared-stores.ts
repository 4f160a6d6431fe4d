import type { Store } from "../core/store";
import { accountStore } from "./accounts";
import { attemptStore } from "./attempts";
import { auditStore } from "./audit";
import { batchStore } from "./batches";
import { readCounter, UNFINISHED_JOBS } from "./counters";
import type { Database } from "./database";
import { deliveryStore } from "./deliveries";
import { fileStore } from "./files";
import { idempotencyStore } from "./idempotency";
import { identityStore } from "./identities";
import { jobStore } from "./jobs";
import { keyStore } from "./keys";
import { loginStore } from "./logins";
import { overviewStore } from "./overview";
import { recipeStore } from "./recipes";
import { retentionStore } from "./retention";
import { settingStore } from "./settings";
import { uploadStore } from "./uploads";
import { weakNodeStore } from "./weak-nodes";

/** The parts of a store that are plain SQL, and so the same on SQLite and PostgreSQL. */
export function sharedStores(database: Database): Omit<Store, "requestRates" | "openQueue" | "close"> {
  return {
    accounts: accountStore(database),
    keys: keyStore(database),
    uploads: uploadStore(database),
    files: fileStore(database),
    jobs: jobStore(database),
    attempts: attemptStore(database),
    batches: batchStore(database),
    logins: loginStore(database),
    weakNodes: weakNodeStore(database),
    identities: identityStore(database),
    overview: overviewStore(database),
    recipes: recipeStore(database),
    idempotency: idempotencyStore(database),
    deliveries: deliveryStore(database),
    retention: retentionStore(database),
    audit: auditStore(database),
    settings: settingStore(database),
    async check() {
      await database.read((db) => readCounter(db, UNFINISHED_JOBS));
    },
  };
}

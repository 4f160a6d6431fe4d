import { join } from "node:path";
import { ConvertdError, errnoOf } from "../../core/errors";
import { openConnection } from "./connection";

/** Held by the one server of a data directory. It is a kernel lock, so it ends with the process however that ends. */
export function lockDataDirectory(dataDir: string): { release(): void } {
  const connection = openConnection(join(dataDir, "server.lock"), 1000);
  try {
    connection.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    connection.close();
    if (errnoOf(error) !== "SQLITE_BUSY") throw error;
    const message = `Another convertd is serving ${dataDir}. Stop it first, or give this one its own data_dir.`;
    throw new ConvertdError("misconfigured", message);
  }
  return { release: () => void connection.close() };
}

import { randomBytes } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  lchownSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Config } from "../config/schema";
import { ConvertdError, errnoOf } from "../core/errors";
import type { Log } from "../core/log";
import type { Store } from "../core/store";
import { DATABASE_FILE, openSqliteStore } from "../store/sqlite";
import { lockDataDirectory } from "../store/sqlite/connection";
import { embeddedPath } from "../system/platform";
import { isCluster, openClusterStore } from "./cluster";

/** Whole or absent after a crash, and readable by its owner alone. */
export function writePrivateFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}

/** Returns a function that gives a path to the folder's owner, so that a server can use what root has written. */
export function ownerKeeper(folder: string): (path: string) => void {
  const { uid, gid } = statSync(folder);
  return process.geteuid?.() === 0 ? (path) => lchownSync(path, uid, gid) : () => {};
}

/** It lives outside the database, so that a copy of the database alone opens no stored password. */
export function instanceSecret(config: Config): string {
  if (config.instance_secret) return config.instance_secret;
  const path = join(config.data_dir, "secret");
  if (!existsSync(path)) writePrivateFile(path, `${randomBytes(32).toString("hex")}\n`);
  return readFileSync(path, "utf8").trim();
}

/** Only a server creates the data directory: an admin command with a wrong config must not make a second one. */
export function openLocalStore(config: Config, log: Log, serving: boolean): Store {
  const dataDir = config.data_dir;
  try {
    if (serving) mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(serving ? dataDir : join(dataDir, DATABASE_FILE), constants.R_OK | constants.W_OK);
  } catch (error) {
    const message =
      errnoOf(error) === "ENOENT" && !serving
        ? `There is no convertd data in ${dataDir}. Run "convertd serve" once, or name the server's config with --config.`
        : `Cannot write to the data directory ${dataDir} (${errnoOf(error)}). Run as its owner, or change data_dir.`;
    throw new ConvertdError("misconfigured", message);
  }
  return openSqliteStore({ dataDir, migrations: embeddedPath("migrations/sqlite"), serving, log });
}

/** A node of a cluster keeps only its scratch files in the data directory, and must still have it to itself. */
export async function openStore(config: Config, log: Log, serving: boolean): Promise<Store> {
  if (!isCluster(config)) return openLocalStore(config, log, serving);
  if (!serving) return openClusterStore(config, log, false);
  mkdirSync(config.data_dir, { recursive: true, mode: 0o700 });
  const lock = lockDataDirectory(config.data_dir);
  const store = await openClusterStore(config, log, true);
  return { ...store, close: () => store.close().finally(lock.release) };
}

import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../config/schema";
import { errnoOf, messageOf } from "../../core/errors";
import { pendingMigrations } from "../../store/migrations";
import { DATABASE_FILE } from "../../store/sqlite";
import { openConnection } from "../../store/sqlite/connection";
import { embeddedPath } from "../../system/platform";
import { CLAMD_ANSWERED } from "../adapters";
import { checkNode, openClusterStore } from "../cluster";
import { createLog } from "../log";
import { type Finding, fault, ok, warning } from "./finding";

export type DatabaseReport = { findings: Finding[]; clamdHasAnswered: boolean };

const CHECK = "database";
const RESTORE = 'Stop the server, and bring back a backup with "convertd restore FILE".';

const reportOf = (finding: Finding, clamdHasAnswered = false): DatabaseReport => ({
  findings: [finding],
  clamdHasAnswered,
});

/** Opening the store would migrate it, so this only reads, on a connection of its own. */
function inspect(path: string, readEveryPage: boolean): DatabaseReport {
  accessSync(path, constants.R_OK | constants.W_OK);
  const connection = openConnection(path);
  try {
    const damage = readEveryPage ? connection.pragma("quick_check(1)", { simple: true }) : "ok";
    if (damage !== "ok") return reportOf(fault(CHECK, `${path} is damaged: ${damage}`, RESTORE));
    const version = connection.pragma("user_version", { simple: true }) as number;
    const pending = pendingMigrations(embeddedPath("migrations/sqlite"), version, path).length;
    const answered = version > 0 && !!connection.prepare("select 1 from settings where name = ?").get(CLAMD_ANSWERED);
    if (pending === 0) return reportOf(ok(CHECK, `The schema is current, at version ${version}.`), answered);
    const message = `The schema is version ${version}, and this convertd uses ${version + pending}.`;
    return reportOf(warning(CHECK, message, "Restart the server, which migrates it."), answered);
  } finally {
    connection.close();
  }
}

function fixFor(code: string | undefined): string {
  if (code === undefined || code === "misconfigured") return "Install the convertd that wrote it, or restore a backup.";
  if (/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(code)) return RESTORE;
  return "Run as the owner of the data directory, and check that its disk is writable and not full.";
}

export function checkDatabase({ data_dir }: Config, readEveryPage: boolean): DatabaseReport {
  const path = join(data_dir, DATABASE_FILE);
  if (!existsSync(path)) {
    return reportOf(
      warning(CHECK, `No database was found at ${path}.`, 'Run "convertd serve" once, which creates it.'),
    );
  }
  try {
    return inspect(path, readEveryPage);
  } catch (error) {
    return reportOf(fault(CHECK, `Cannot use the database: ${messageOf(error)}`, fixFor(errnoOf(error))));
  }
}

export async function checkClusterDatabase(config: Config): Promise<DatabaseReport> {
  try {
    checkNode(config, { role: "all" });
    const store = await openClusterStore(config, createLog(config), false);
    const answered = await store.settings.get(CLAMD_ANSWERED).finally(store.close);
    return reportOf(ok(CHECK, "PostgreSQL answers, and its schema is current."), answered !== undefined);
  } catch (error) {
    return reportOf(
      fault(CHECK, messageOf(error), "Check database.url and the other cluster keys, and that PostgreSQL runs."),
    );
  }
}

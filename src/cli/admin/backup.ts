import { resolve } from "node:path";
import type { Command } from "commander";
import type { BackupRequest } from "../../app/backup/create";
import type { Outcome } from "../../app/backup/layout";
import { createLog } from "../../app/log";
import { loadConfig } from "../../config/load";
import { ConvertdError, errnoOf, messageOf } from "../../core/errors";
import { printable } from "../output";
import { configPathOf } from "../usage";

type Flags = { force?: true };

async function run(
  program: Command,
  file: string,
  { force }: Flags,
  work: (request: BackupRequest) => Promise<Outcome>,
): Promise<Outcome> {
  const { config, warnings } = loadConfig(configPathOf(program));
  if (config.database.url)
    throw new ConvertdError(
      "misconfigured",
      "A cluster's data is in PostgreSQL and S3. Back it up with pg_dump and the store's own tools.",
    );
  const warn = (warning: string): void => console.error(`convertd: ${printable(warning)}`);
  warnings.forEach(warn);
  const interruption = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(name, () =>
      interruption.abort(new ConvertdError("internal_error", "Interrupted. Nothing was changed.")),
    );
  }
  const request = { config, log: createLog(config), file: resolve(file), force: !!force, signal: interruption.signal };
  const outcome = await work(request).catch((error) => {
    if (error instanceof ConvertdError || !errnoOf(error)) throw error;
    throw new ConvertdError("storage_unavailable", `Could not finish: ${messageOf(error)}.`);
  });
  outcome.warnings.forEach(warn);
  return outcome;
}

export function addBackupCommands(program: Command): void {
  program
    .command("backup <file>")
    .description("write accounts, keys, records and disk-stored files to one tar file; the server may be running")
    .option("--force", "replace the file if it exists")
    .action(async (file: string, flags: Flags) => {
      const { objects } = await run(program, file, flags, (await import("../../app/backup/create")).createBackup);
      console.log(printable(`Wrote the database, the secret and ${objects} stored file(s) to ${file}.`));
    });

  program
    .command("restore <file>")
    .description("check a backup and make it the data directory; the server must be stopped")
    .option("--force", "move existing data aside")
    .action(async (file: string, flags: Flags) => {
      const { restoreBackup } = await import("../../app/backup/restore");
      const { manifest, objects } = await run(program, file, flags, restoreBackup);
      console.log(printable(`Restored the backup of ${manifest.created_at}, with ${objects} stored file(s).`));
    });
}

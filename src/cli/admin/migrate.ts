import type { Command } from "commander";
import { createLog } from "../../app/log";
import { loadConfig } from "../../config/load";
import { printTable } from "../output";
import { configPathOf } from "../usage";

export function addMigrateCommand(program: Command): void {
  program
    .command("migrate")
    .description("copy this machine's data into an empty PostgreSQL database; the server must be stopped")
    .requiredOption("--to <url>", "postgres://…; PGPASSWORD keeps the password out of the arguments")
    .action(async ({ to }: { to: string }) => {
      const { config } = loadConfig(configPathOf(program));
      const { migrateToPostgres } = await import("../../app/migrate");
      const { rows, objects, notes } = await migrateToPostgres(config, to, createLog(config));
      const counts = Object.entries({ ...rows, "objects copied to S3": objects });
      printTable(
        ["COPIED AND CHECKED", "COUNT"],
        counts.map(([name, count]) => [name, `${count}`]),
      );
      for (const note of notes) console.error(note);
    });
}

import type { Command } from "commander";
import { createLog } from "../../app/log";
import { loadConfig } from "../../config/load";
import type { Config } from "../../config/schema";
import { ACTORS } from "../../core/audit";
import type { AdminContext } from "../../service/context";
import { configPathOf } from "../usage";

/** Opens the server's database beside the server, which sees a change on its next request. */
export async function withAdmin(
  command: Command,
  work: (context: AdminContext, config: Config) => Promise<void>,
): Promise<void> {
  const { config, warnings } = loadConfig(configPathOf(command));
  for (const warning of warnings) console.error(`convertd: ${warning}`);
  const { openStore } = await import("../../app/data-directory");
  const store = await openStore(config, createLog(config), false);
  try {
    await work({ store, policy: config, actor: ACTORS.commandLine }, config);
  } finally {
    await store.close();
  }
}

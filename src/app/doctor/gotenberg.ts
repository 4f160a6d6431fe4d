import { isIPv4 } from "node:net";
import { join } from "node:path";
import { type Config, parseListen } from "../../config/schema";
import { findByName } from "../../core/account-names";
import type { Account } from "../../core/records";
import { keylessProblem } from "../../service/keyless";
import { DATABASE_FILE } from "../../store/sqlite";
import { openConnection } from "../../store/sqlite/connection";
import { isCluster, openClusterStore } from "../cluster";
import { createLog } from "../log";
import { attempt, type Finding, fault, ok, warning } from "./finding";

const CHECK = "gotenberg";

type Standing = Pick<Account, "name" | "tier" | "disabled">;

/** Opening the SQLite store would migrate it, so this only reads, on a connection of its own. */
async function readAccount(config: Config, name: string): Promise<Standing | undefined> {
  if (isCluster(config)) {
    const store = await openClusterStore(config, createLog(config), false);
    return store.accounts.named(name).finally(store.close);
  }
  const connection = openConnection(join(config.data_dir, DATABASE_FILE));
  try {
    return findByName(connection.prepare<[], Standing>("select name, tier, disabled from accounts").all(), name);
  } finally {
    connection.close();
  }
}

function isLoopback(hostname: string): boolean {
  return isIPv4(hostname) ? hostname.startsWith("127.") : ["localhost", "::1"].includes(hostname.toLowerCase());
}

function describePort({ listen, account }: Config["gotenberg"]): Finding {
  if (!account) return ok(CHECK, `Gotenberg's API is at ${listen}, for callers with a key.`);
  if (isLoopback(parseListen(listen).hostname)) {
    return ok(CHECK, `Gotenberg's API is at ${listen}, where programs on this machine need no key.`);
  }
  const message = `Anyone who can reach ${listen} can convert files with no key and no rate limit.`;
  const fix = "Set gotenberg.listen to 127.0.0.1, unset gotenberg.account, or let a firewall keep strangers out.";
  return warning(CHECK, message, fix);
}

/** The account is looked up only in a database that has passed its own check. */
export async function checkGotenberg(config: Config, databaseIsSound: boolean): Promise<Finding[]> {
  const { listen, account } = config.gotenberg;
  if (!listen) {
    const message = "gotenberg.account does nothing, because there is no port for it.";
    return account ? [warning(CHECK, message, "Set gotenberg.listen, or unset gotenberg.account.")] : [];
  }
  const accountFaults = await attempt(CHECK, "Run the doctor again.", async () => {
    const problem = account && databaseIsSound && keylessProblem(config, account, await readAccount(config, account));
    return problem ? [fault(CHECK, problem.message, problem.fix)] : [];
  });
  return [describePort(config.gotenberg), ...accountFaults];
}

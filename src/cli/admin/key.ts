import { type Command, InvalidArgumentError } from "commander";
import { ConvertdError } from "../../core/errors";
import { type ApiKey, SCOPES } from "../../core/records";
import type { KeyWithAccount } from "../../core/store";
import { accountNamed } from "../../service/accounts";
import type { AdminContext } from "../../service/context";
import { createKey, type KeySettings, labelKey, PREFIX_LENGTH, revokeKey } from "../../service/keys";
import { printTable, timeOrDash } from "../output";
import { listOf } from "../usage";
import { withAdmin } from "./database";

function parseRate(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number; 0 is unlimited.");
  return Number(text);
}

const rateText = (rate: number | null): string => (rate === null ? "default" : rate === 0 ? "unlimited" : `${rate}`);

async function keyWithPrefix({ store }: AdminContext, given: string): Promise<KeyWithAccount> {
  const prefix = given.slice(0, PREFIX_LENGTH);
  const found = await store.keys.withPrefix(prefix);
  if (found) return found;
  throw new ConvertdError("not_found", `No key has the prefix ${prefix}. "convertd key list" shows them.`);
}

function stateOf({ revokedAt }: ApiKey, hasApiAccess: boolean): string {
  if (revokedAt !== null) return "revoked";
  return hasApiAccess ? "active" : "no-api-access";
}

export function addKeyCommands(program: Command): void {
  const key = program.command("key").description("manage API keys");

  key
    .command("create")
    .description("create a key, and print it this once")
    .requiredOption("--account <name>", "whose key it is")
    .option("--label <text>", "what it is for")
    .option("--scopes <a,b>", `any of ${SCOPES.join(", ")} (default: all)`, listOf(SCOPES))
    .option("--requests-per-minute <n>", "0 is unlimited (default: from the config)", parseRate)
    .option("--conversions-per-minute <n>", "0 is unlimited (default: from the config)", parseRate)
    .action(({ account, ...settings }: KeySettings & { account: string }) =>
      withAdmin(program, async (context) => {
        console.log((await createKey(context, await accountNamed(context, account), settings)).secret);
      }),
    );

  key
    .command("list")
    .description("list the keys by prefix")
    .option("--account <name>", "only this account's")
    .action(({ account: name }: { account?: string }) =>
      withAdmin(program, async (context) => {
        const owner = name === undefined ? undefined : await accountNamed(context, name);
        const rows = (await context.store.keys.list(owner?.id)).map(({ key, account }) => [
          key.prefix,
          account.name,
          stateOf(key, context.policy.tiers[account.tier].api_access),
          key.scopes.join(","),
          rateText(key.requestsPerMinute),
          rateText(key.conversionsPerMinute),
          timeOrDash(key.lastUsedAt),
          key.label ?? "",
        ]);
        printTable(
          ["PREFIX", "ACCOUNT", "STATE", "SCOPES", "REQUESTS/MIN", "CONVERSIONS/MIN", "LAST USED", "LABEL"],
          rows,
        );
      }),
    );

  key
    .command("revoke <prefix>")
    .description(`revoke a key, named by its first ${PREFIX_LENGTH} characters`)
    .action((prefix: string) =>
      withAdmin(program, async (context) => revokeKey(context, await keyWithPrefix(context, prefix))),
    );

  key
    .command("label <prefix> <text>")
    .description("say what a key is for")
    .action((prefix: string, text: string) =>
      withAdmin(program, async (context) => labelKey(context, await keyWithPrefix(context, prefix), text)),
    );
}

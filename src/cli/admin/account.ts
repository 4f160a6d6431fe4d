import { type Command, Option } from "commander";
import { ownUrl } from "../../config/addresses";
import { TIERS, type Tier } from "../../core/tiers";
import { accountNamed, createAccount, setAdmin, setDisabled, setTier } from "../../service/accounts";
import { resetPassword } from "../../service/sign-in";
import { printTable, timeOrDash } from "../output";
import { addSignOnCommands } from "./account-sign-on";
import { withAdmin } from "./database";

const tierOption = (): Option => new Option("--tier <tier>", "the account's tier").choices(TIERS);
const ADMIN_HELP = "let it use the console's admin pages";

export function addAccountCommands(program: Command): void {
  const account = program.command("account").description("manage accounts");

  account
    .command("create <name>")
    .description("create an account, and print its id")
    .addOption(tierOption().makeOptionMandatory())
    .option("--admin", ADMIN_HELP)
    .action((name: string, { tier, admin }: { tier: Tier; admin?: true }) =>
      withAdmin(program, async (context) => console.log((await createAccount(context, name, tier, admin)).id)),
    );

  account
    .command("set <name>")
    .description("change an account's tier, or whether it is an admin")
    .addOption(tierOption())
    .option("--admin", ADMIN_HELP)
    .option("--no-admin", "take that away")
    .action((name: string, { tier, admin }: { tier?: Tier; admin?: boolean }, command: Command) => {
      if (tier === undefined && admin === undefined) command.error("error: give --tier, --admin or --no-admin");
      return withAdmin(program, async (context) => {
        const found = await accountNamed(context, name);
        if (tier !== undefined) await setTier(context, found, tier);
        if (admin !== undefined) await setAdmin(context, found, admin);
      });
    });

  account
    .command("reset-password <name>")
    .description("sign an account out of the console, and print a one-time link to set its password")
    .action((name: string) =>
      withAdmin(program, async (context, { server }) =>
        console.log(await resetPassword(context, await accountNamed(context, name), ownUrl(server))),
      ),
    );

  addSignOnCommands(program, account);

  account
    .command("list")
    .description("list the accounts")
    .action(() =>
      withAdmin(program, async ({ store }) => {
        const rows = (await store.accounts.list()).map(({ name, tier, disabled, createdAt, id }) => [
          name,
          tier,
          disabled ? "disabled" : "active",
          timeOrDash(createdAt),
          id,
        ]);
        printTable(["NAME", "TIER", "STATE", "CREATED", "ID"], rows);
      }),
    );

  for (const [verb, description] of [
    ["disable", "refuse all of an account's keys, and cancel its jobs; its files are kept"],
    ["enable", "let a disabled account back in"],
  ] as const) {
    account
      .command(`${verb} <name>`)
      .description(description)
      .action((name: string) =>
        withAdmin(program, async (context) =>
          setDisabled(context, await accountNamed(context, name), verb === "disable"),
        ),
      );
  }
}

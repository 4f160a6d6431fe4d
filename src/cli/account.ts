import { type Command, Option } from "commander";
import { TIERS, type Tier } from "../core/tiers";
import { accountNamed, createAccount, setDisabled, setTier } from "../service/accounts";
import { withAdmin } from "./admin";
import { printTable, timeOrDash } from "./output";

const tierOption = (): Option => new Option("--tier <tier>", "the account's tier").choices(TIERS).makeOptionMandatory();

export function addAccountCommands(program: Command): void {
  const account = program.command("account").description("manage accounts");

  account
    .command("create <name>")
    .description("create an account, and print its id")
    .addOption(tierOption())
    .action((name: string, { tier }: { tier: Tier }) =>
      withAdmin(program, async (context) => console.log((await createAccount(context, name, tier)).id)),
    );

  account
    .command("set <name>")
    .description("change an account's tier")
    .addOption(tierOption())
    .action((name: string, { tier }: { tier: Tier }) =>
      withAdmin(program, async (context) => setTier(context, await accountNamed(context, name), tier)),
    );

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
    ["disable", "refuse all of an account's keys; its files are kept"],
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

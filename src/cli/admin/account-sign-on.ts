import type { Command } from "commander";
import { ownUrl } from "../../config/addresses";
import { accountNamed } from "../../service/accounts";
import { linkIdentity, unlinkIdentity } from "../../service/identities";
import { createSignInLink } from "../../service/links";
import { withAdmin } from "./database";

/** The commands under `account` that go with single sign-on. */
export function addSignOnCommands(program: Command, account: Command): void {
  account
    .command("sign-in-link <name>")
    .description("print a one-time link that signs in to the console, with no password and no provider")
    .action((name: string) =>
      withAdmin(program, async (context, { server }) =>
        console.log(await createSignInLink(context, await accountNamed(context, name), ownUrl(server))),
      ),
    );

  account
    .command("link <name>")
    .description("let a person at the OpenID Connect provider sign in as this account, in place of its password")
    .requiredOption("--subject <subject>", 'the person\'s "sub" claim')
    .action((name: string, { subject }: { subject: string }) =>
      withAdmin(program, async (context) => linkIdentity(context, await accountNamed(context, name), subject)),
    );

  account
    .command("unlink <name>")
    .description("part an account from its person at the provider, and sign it out")
    .action((name: string) =>
      withAdmin(program, async (context) => unlinkIdentity(context, await accountNamed(context, name))),
    );
}

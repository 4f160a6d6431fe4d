import { Type } from "@sinclair/typebox";
import { ConvertdError } from "../../core/errors";
import { parseId } from "../../core/ids";
import type { Account } from "../../core/records";
import { TIERS } from "../../core/tiers";
import { createAccount, setAdmin, setDisabled, setTier } from "../../service/accounts";
import { actingAs } from "../../service/audit";
import type { AdminContext } from "../../service/context";
import { usesPassword } from "../../service/identities";
import { firstPasswordLink, requirePasswords, resetPassword } from "../../service/sign-in";
import { instant } from "../api/views";
import { type Call, type Endpoint, endpoint } from "../endpoint";

const Tier = Type.Union(
  TIERS.map((tier) => Type.Literal(tier)),
  { expected: `one of ${TIERS.join(", ")}` },
);
const Flag = Type.Optional(Type.Boolean({ expected: "true or false" }));

/** Names the caller in the audit log as the one who made the change. */
export function asActor({ context, caller }: Call): AdminContext {
  return actingAs(context, caller.account.name);
}

async function accountView(context: AdminContext, account: Account): Promise<Record<string, unknown>> {
  const { store } = context;
  const { id, name, tier, admin, disabled, createdAt } = account;
  return {
    id,
    name,
    tier,
    admin,
    disabled,
    created_at: instant(createdAt),
    stored_bytes: await store.overview.storedBytes(id),
    has_password: (await store.logins.passwordHash(id)) !== undefined,
    uses_password: await usesPassword(context, account),
    subject: (await store.identities.ofAccount(id))?.subject ?? null,
  };
}

export async function accountInPath({ context, id }: Call): Promise<Account> {
  const account = await context.store.accounts.get(parseId(id) ?? "");
  if (!account) throw new ConvertdError("not_found", "There is no such account.");
  return account;
}

export const ADMIN_ACCOUNTS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/accounts",
    operation: "listAccounts",
    summary: "Every account, and what each tier allows",
    status: 200,
    errors: [],
    async handle({ context }) {
      const items = await Promise.all(
        (await context.store.accounts.list()).map((account) => accountView(context, account)),
      );
      return { items, tiers: context.policy.tiers, passwords: context.policy.console.passwords };
    },
  }),

  endpoint({
    method: "POST",
    path: "/accounts",
    operation: "createAccount",
    summary: "Create an account, with a one-time link to set its password",
    body: Type.Object({ name: Type.String({ expected: "a name" }), tier: Tier, admin: Flag }),
    status: 201,
    errors: ["already_exists"],
    async handle(call) {
      requirePasswords(call.context);
      const account = await createAccount(asActor(call), call.body.name, call.body.tier, call.body.admin);
      return {
        ...(await accountView(call.context, account)),
        link: await firstPasswordLink(call.context, account, call.baseUrl),
      };
    },
  }),

  endpoint({
    method: "POST",
    path: "/accounts/:id",
    operation: "changeAccount",
    summary: "Change an account's tier, or whether it is disabled or an admin",
    body: Type.Object({ tier: Type.Optional(Tier), disabled: Flag, admin: Flag }),
    status: 200,
    errors: ["not_found"],
    async handle(call) {
      const account = await accountInPath(call);
      const { tier, disabled, admin } = call.body;
      if (account.id === call.caller.account.id && (disabled || admin === false)) {
        throw new ConvertdError(
          "invalid_request",
          "You cannot lock yourself out. Ask another admin, or use the command line.",
        );
      }
      // Disabling cancels the account's jobs, which may be thousands.
      if (disabled) call.liftIdleTimeout();
      if (tier !== undefined) await setTier(asActor(call), account, tier);
      if (disabled !== undefined) await setDisabled(asActor(call), account, disabled);
      if (admin !== undefined) await setAdmin(asActor(call), account, admin);
      return accountView(call.context, await accountInPath(call));
    },
  }),

  endpoint({
    method: "POST",
    path: "/accounts/:id/reset-password",
    operation: "resetPassword",
    summary: "Sign an account out, and get a one-time link to set its password",
    status: 200,
    errors: ["not_found"],
    handle: async (call) => ({ link: await resetPassword(asActor(call), await accountInPath(call), call.baseUrl) }),
  }),
];

import { foldName } from "../core/account-names";
import { ConvertdError } from "../core/errors";
import type { Identity } from "../core/identity";
import { newId } from "../core/ids";
import type { Account } from "../core/records";
import { auditEntry } from "./audit";
import type { Standing } from "./claims";
import type { AdminContext } from "./context";

/** An account that the provider vouches for has no other way in, so that removing someone there keeps them out. */
export async function usesPassword({ store, policy }: AdminContext, account: Account): Promise<boolean> {
  if (!policy.console.passwords) return false;
  return (await store.identities.ofAccount(account.id))?.issuer !== policy.oidc.issuer;
}

/** Makes the account of a first sign-in, under the first name that is free. It never takes one that exists. */
export async function createAccountFor(
  context: AdminContext,
  identity: Identity,
  names: string[],
  { tier = context.policy.oidc.default_tier, admin = false }: Standing,
): Promise<Account> {
  const { store, policy } = context;
  // Whoever held this name would be given the files of Gotenberg's callers.
  const reserved = foldName(policy.gotenberg.account);
  for (const name of names.filter((name) => foldName(name) !== reserved)) {
    const account = { id: newId(), name, tier, admin, disabled: false, createdAt: Date.now() };
    const entry = auditEntry(context, "account.created", account, { tier, admin, ...identity });
    if (await store.identities.createAccount(identity, account, entry)) return account;
    // The same person may be signing in twice at once.
    const made = await store.identities.accountOf(identity);
    if (made) return made;
  }
  throw new ConvertdError("already_exists", `Each of these names is taken: ${names.join(", ")}.`);
}

export async function linkIdentity(context: AdminContext, account: Account, subject: string): Promise<void> {
  const { issuer } = context.policy.oidc;
  if (!issuer) throw new ConvertdError("misconfigured", "Set oidc.issuer first: a subject belongs to one provider.");
  if (!/^\P{Cc}{1,255}$/u.test(subject)) {
    throw new ConvertdError("invalid_request", 'A subject is the provider\'s "sub" claim, of 1 to 255 characters.');
  }
  const entry = auditEntry(context, "account.linked", account, { issuer, subject });
  await context.store.identities.link({ issuer, subject }, account.id, entry);
}

export async function unlinkIdentity(context: AdminContext, account: Account): Promise<void> {
  const identity = await context.store.identities.ofAccount(account.id);
  if (!identity) throw new ConvertdError("wrong_state", `The account ${account.name} is not linked to a provider.`);
  const entry = auditEntry(context, "account.unlinked", account, identity);
  await context.store.identities.unlink(account.id, entry);
}

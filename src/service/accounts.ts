import { isAccountName, namesakes } from "../core/account-names";
import { ConvertdError } from "../core/errors";
import { newId } from "../core/ids";
import type { Account } from "../core/records";
import { quoted } from "../core/spelling";
import type { Tier } from "../core/tiers";
import { cancelAccountJobs } from "./admin-jobs";
import { auditEntry } from "./audit";
import type { AdminContext } from "./context";

export async function createAccount(context: AdminContext, name: string, tier: Tier, admin = false): Promise<Account> {
  if (!isAccountName(name)) {
    const message = "An account's name is up to 64 letters, digits and . _ @ + -, and starts with a letter or digit.";
    throw new ConvertdError("invalid_request", message, { field: "name" });
  }
  const account = { id: newId(), name, tier, disabled: false, admin, createdAt: Date.now() };
  if (
    !(await context.store.accounts.create(account, auditEntry(context, "account.created", account, { tier, admin })))
  ) {
    const taken = (await context.store.accounts.named(name))?.name ?? name;
    throw new ConvertdError("already_exists", `There is already an account named ${quoted(taken)}.`, { field: "name" });
  }
  return account;
}

export async function accountNamed({ store }: AdminContext, name: string): Promise<Account> {
  const account = await store.accounts.named(name);
  if (account) return account;
  const spellings = namesakes(await store.accounts.list(), name).map((each) => quoted(each.name));
  const hint = spellings.length > 0 ? ` Did you mean ${spellings.join(" or ")}?` : "";
  throw new ConvertdError("not_found", `There is no account named ${quoted(name)}.${hint}`);
}

export async function setTier(context: AdminContext, account: Account, tier: Tier): Promise<void> {
  await context.store.accounts.update(account.id, { tier }, auditEntry(context, "account.tier_set", account, { tier }));
}

/** Disabling also cancels the account's jobs. */
export async function setDisabled(context: AdminContext, account: Account, disabled: boolean): Promise<void> {
  const entry = auditEntry(context, disabled ? "account.disabled" : "account.enabled", account);
  await context.store.accounts.update(account.id, { disabled }, entry);
  if (disabled) await cancelAccountJobs(context, account);
}

export async function setAdmin(context: AdminContext, account: Account, admin: boolean): Promise<void> {
  await context.store.accounts.update(
    account.id,
    { admin },
    auditEntry(context, "account.admin_set", account, { admin }),
  );
}

import type { Ticket } from "../core/console-store";
import { ConvertdError } from "../core/errors";
import { type Account, type AuditEntry, SCOPES } from "../core/records";
import { DAY_MS } from "../core/units";
import { actingAs, auditEntry } from "./audit";
import type { AdminContext, Caller, NamedRate } from "./context";
import { usesPassword } from "./identities";
import { hashToken, randomToken } from "./keys";
import { ratesOfConsole } from "./rates";
import { failuresAsName, failuresFromAddress, throttled } from "./sign-in-throttle";

export const SESSION_MS = 7 * DAY_MS;
const LINK_MS = DAY_MS;
const MIN_PASSWORD = 10;

export type Session = { account: Account; token: string };

/** OWASP's argon2id setting, which keeps a burst of attempts within a few dozen MB. */
function hashPassword(password: string): Promise<string> {
  return Bun.password.hash(password.normalize("NFKC"), { algorithm: "argon2id", memoryCost: 19_456, timeCost: 2 });
}

export function newTicket(
  account: Account,
  kind: Ticket["kind"],
  lifetimeMs: number,
): { token: string; ticket: Ticket } {
  const token = randomToken("");
  const expiresAt = Date.now() + Math.round(lifetimeMs);
  return { token, ticket: { hash: hashToken(token), accountId: account.id, kind, expiresAt } };
}

export function linkUrl(baseUrl: string, token: string): string {
  // In the fragment, the token reaches no log and no Referer header.
  return `${baseUrl}/#/setup?token=${token}`;
}

export function requirePasswords({ policy }: AdminContext): void {
  if (policy.console.passwords) return;
  throw new ConvertdError("wrong_state", "Passwords are switched off. People sign in through the provider.");
}

function passwordRates(context: AdminContext, name: string): NamedRate[] {
  return [failuresFromAddress(context, "sign-in"), failuresAsName(context, name)];
}

/** Returns the stored hash if the password fits it. A name with no password takes as long as one that has. */
async function matchingHash(
  context: AdminContext,
  account: Account | undefined,
  password: string,
): Promise<string | undefined> {
  const hash =
    account && (await usesPassword(context, account)) && (await context.store.logins.passwordHash(account.id));
  if (!hash) return void (await hashPassword(password));
  return (await Bun.password.verify(password.normalize("NFKC"), hash)) ? hash : undefined;
}

export async function signIn(context: AdminContext, name: string, password: string): Promise<Session> {
  requirePasswords(context);
  return throttled(context, passwordRates(context, name), async () => {
    const account = await context.store.accounts.named(name);
    const hash = await matchingHash(context, account, password);
    if (account && hash && !account.disabled) {
      const { token, ticket } = newTicket(account, "session", SESSION_MS);
      if (await context.store.logins.openSession(ticket, hash)) return { account, token };
    }
    throw new ConvertdError("unauthorized", "The name or the password is wrong.");
  });
}

export async function setPassword(
  context: AdminContext,
  account: Account,
  password: string,
  usedToken: string,
): Promise<Session> {
  if ([...password].length < MIN_PASSWORD) {
    throw new ConvertdError("invalid_request", `A password needs at least ${MIN_PASSWORD} characters.`, {
      field: "password",
    });
  }
  const { token, ticket } = newTicket(account, "session", SESSION_MS);
  const change = {
    accountId: account.id,
    hash: await hashPassword(password),
    using: hashToken(usedToken),
    next: ticket,
  };
  if (
    await context.store.logins.changePassword({
      ...change,
      entry: auditEntry(actingAs(context, account.name), "password.set", account),
    })
  )
    return { account, token };
  throw new ConvertdError("unauthorized", "This link or session has ended.");
}

/** Ends every other session of the account. */
export async function changePassword(
  context: AdminContext,
  { account, token }: Session,
  current: string,
  password: string,
): Promise<Session> {
  await throttled(context, passwordRates(context, account.name), async () => {
    if (await matchingHash(context, account, current)) return;
    throw new ConvertdError("invalid_request", "The current password is wrong.", { field: "current_password" });
  });
  return setPassword(context, account, password, token);
}

async function replacePasswordWithLink(
  context: AdminContext,
  account: Account,
  baseUrl: string,
  entry?: AuditEntry,
): Promise<string> {
  if (!(await usesPassword(context, account))) {
    const message = `The account ${account.name} signs in through the provider, so it has no password. "convertd account sign-in-link" prints a link that needs neither.`;
    throw new ConvertdError("wrong_state", message);
  }
  const { token, ticket } = newTicket(account, "link", LINK_MS);
  await context.store.logins.changePassword({ accountId: account.id, hash: null, next: ticket, entry });
  return linkUrl(baseUrl, token);
}

/** Removes the password, ends every session, and returns a one-time link to set a new one. */
export function resetPassword(context: AdminContext, account: Account, baseUrl: string): Promise<string> {
  return replacePasswordWithLink(context, account, baseUrl, auditEntry(context, "password.reset", account));
}

/** The link for an account that has just been created. It resets nothing, so the audit log has only the creation. */
export function firstPasswordLink(context: AdminContext, account: Account, baseUrl: string): Promise<string> {
  return replacePasswordWithLink(context, account, baseUrl);
}

export async function sessionWith({ store }: AdminContext, token: string | undefined): Promise<Session | undefined> {
  const account = token && (await store.logins.holder(hashToken(token), "session", Date.now()));
  return account && !account.disabled ? { account, token } : undefined;
}

export async function callerWithSession(context: AdminContext, token: string | undefined): Promise<Caller> {
  const account = (await sessionWith(context, token))?.account;
  if (!account) throw new ConvertdError("unauthorized", "Sign in to the console first.");
  return { account, scopes: SCOPES, ...ratesOfConsole(context.policy, account) };
}

import type { Ticket } from "../core/console-store";
import { ConvertdError } from "../core/errors";
import type { Account } from "../core/records";
import { DAY_MS } from "../core/units";
import { actingAs, auditEntry } from "./audit";
import type { AdminContext } from "./context";
import { usesPassword } from "./identities";
import { hashToken } from "./keys";
import { linkUrl, newTicket, type Session, setPassword } from "./sign-in";

// A one-time link either sets a password, or signs in without one.

export type LiveLink = { account: Account; setsPassword: boolean };

/** The way in when passwords are off and the provider is down. Only the command line makes one. */
export async function createSignInLink(context: AdminContext, account: Account, baseUrl: string): Promise<string> {
  if (account.disabled) throw new ConvertdError("invalid_request", `The account ${account.name} is disabled.`);
  const { token, ticket } = newTicket(account, "sign_in_link", DAY_MS);
  await context.store.logins.addTicket(ticket, auditEntry(context, "sign_in.link_created", account));
  return linkUrl(baseUrl, token);
}

/** Looking at a link does not use it up. */
export async function liveLink(context: AdminContext, token: string): Promise<LiveLink | undefined> {
  async function holder(kind: Ticket["kind"]): Promise<Account | undefined> {
    const account = await context.store.logins.holder(hashToken(token), kind, Date.now());
    return account?.disabled ? undefined : account;
  }
  const visitor = await holder("sign_in_link");
  if (visitor) return { account: visitor, setsPassword: false };
  const account = await holder("link");
  return account && (await usesPassword(context, account)) ? { account, setsPassword: true } : undefined;
}

export async function redeemLink(context: AdminContext, linkToken: string, password = ""): Promise<Session> {
  const link = await liveLink(context, linkToken);
  if (link?.setsPassword) return setPassword(context, link.account, password, linkToken);
  if (link) {
    const { account } = link;
    const { token, ticket } = newTicket(account, "session", DAY_MS);
    const entry = auditEntry(actingAs(context, account.name), "sign_in.link_used", account);
    if (await context.store.logins.exchange(hashToken(linkToken), ticket, entry)) return { account, token };
  }
  throw new ConvertdError("unauthorized", "This link has been used or has expired. Ask an admin for a new one.");
}

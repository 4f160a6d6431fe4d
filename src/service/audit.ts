import { ACTORS, isAccountActor } from "../core/audit";
import type { Account, AuditEntry } from "../core/records";
import type { AdminContext } from "./context";

/** Names who acts in the audit entries that are made with the result: an account's name, or one of `ACTORS`. */
export function actingAs<Context extends AdminContext>(context: Context, actor: string): Context {
  return { ...context, actor };
}

/** An entry about `account`, with the context's actor and client address. */
export function auditEntry(
  { actor = ACTORS.server, clientAddress }: AdminContext,
  event: string,
  account: Account,
  details: Record<string, unknown> = {},
): AuditEntry {
  // Programs that read the log from before it had an actor look for `by`.
  const origin = { by: isAccountActor(actor) ? actor : undefined, client: clientAddress };
  return {
    at: Date.now(),
    event,
    account: account.name,
    actor,
    details: { account_id: account.id, ...details, ...origin },
  };
}

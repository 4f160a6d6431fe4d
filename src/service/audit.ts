import { ACTORS, type AuditFilter, isAccountActor } from "../core/audit";
import { ConvertdError } from "../core/errors";
import type { Account, AuditEntry } from "../core/records";
import { quoted } from "../core/spelling";
import { DAY_MS } from "../core/units";
import type { AdminContext } from "./context";

/** Names who acts in the audit entries that are made with the result: an account's name, or one of `ACTORS`. */
export function actingAs<Context extends AdminContext>(context: Context, actor: string): Context {
  return { ...context, actor };
}

/** An entry about `account`, if there is one, with the context's actor and client address. */
export function auditEntry(
  { actor = ACTORS.server, clientAddress }: AdminContext,
  event: string,
  account: Account | undefined,
  details: Record<string, unknown> = {},
): AuditEntry {
  // Programs that read the log from before it had an actor look for `by`.
  const origin = { by: isAccountActor(actor) ? actor : undefined, client: clientAddress };
  return {
    at: Date.now(),
    event,
    account: account?.name ?? null,
    actor,
    details: { account_id: account?.id, ...details, ...origin },
  };
}

/** The filters as someone types them. */
export type AuditQuestion = Partial<Record<keyof AuditFilter, string>>;

const TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d{1,3})?)?(Z|[+-]\d\d:\d\d))?$/;

/** `Date.parse` alone would take 30 February for a day in March. */
function isRealDay(day: string): boolean {
  return new Date(day).toJSON()?.startsWith(day) ?? false;
}

/** A day is in UTC, and is included whole at either end. */
export function parseTimeBound(field: "since" | "until", text: string): number {
  const [, day, clock] = TIME.exec(text) ?? [];
  const time = Date.parse(text);
  if (day && isRealDay(day) && !Number.isNaN(time)) return field === "until" && !clock ? time + DAY_MS : time;
  const message = `${field} must be a day such as 2026-03-31, or a time such as 2026-03-31T14:00Z, and not ${quoted(text)}.`;
  throw new ConvertdError("invalid_request", message, { field });
}

/** An empty filter counts as none. */
export async function auditFilter({ store }: AdminContext, question: AuditQuestion): Promise<AuditFilter> {
  async function asStored(typed: string | undefined): Promise<string | undefined> {
    const name = typed?.trim();
    return name ? ((await store.accounts.named(name))?.name ?? name) : undefined;
  }
  const { event, since, until } = question;
  return {
    event: event || undefined,
    account: await asStored(question.account),
    actor: await asStored(question.actor),
    since: since ? parseTimeBound("since", since) : undefined,
    until: until ? parseTimeBound("until", until) : undefined,
  };
}

import { ACTORS } from "../core/audit";
import type { Challenge, Claims, Identity, IdentityProvider, SignOnFailure } from "../core/identity";
import type { Account } from "../core/records";
import { HOUR_MS } from "../core/units";
import { setAdmin, setTier } from "./accounts";
import { actingAs, auditEntry } from "./audit";
import { groupsIn, namesFor, type Standing, standingOf } from "./claims";
import type { AdminContext } from "./context";
import { createAccountFor } from "./identities";
import { randomToken } from "./keys";
import { newTicket, type Session } from "./sign-in";
import { failuresFromAddress, throttled } from "./sign-in-throttle";

const MAX_GROUPS_AUDITED = 50;

type Person = { identity: Identity; claims: Claims };

export type Refusal = { failure: SignOnFailure };

export function newChallenge(redirectUri: string): Challenge {
  return { state: randomToken(""), nonce: randomToken(""), verifier: randomToken(""), redirectUri };
}

/** The entry shows the groups that arrived, since a claim that the provider does not send is the usual cause. */
async function refuse(
  context: AdminContext,
  { identity, claims }: Person,
  account: Account | undefined,
  failure: SignOnFailure,
): Promise<Refusal> {
  const groups = groupsIn(context.policy.oidc, claims).slice(0, MAX_GROUPS_AUDITED);
  const entry = auditEntry(context, "sign_in.refused", account, { reason: failure, ...identity, groups });
  if (account) await context.store.logins.endSessions(account.id, entry);
  else await context.store.audit.add(entry);
  return { failure };
}

async function applyStanding(context: AdminContext, account: Account, standing: Standing): Promise<Account> {
  const { tier = account.tier, admin = account.admin } = standing;
  if (tier !== account.tier) await setTier(context, account, tier);
  if (admin !== account.admin) await setAdmin(context, account, admin);
  return { ...account, tier, admin };
}

async function admit(context: AdminContext, person: Person): Promise<Session | Refusal> {
  const { store, policy } = context;
  const { identity, claims } = person;
  const known = await store.identities.accountOf(identity);
  if (known?.disabled) return refuse(context, person, known, "disabled");
  const standing = standingOf(policy.oidc, groupsIn(policy.oidc, claims));
  if (!standing) return refuse(context, person, known, "not_in_group");

  const account = known
    ? await applyStanding(context, known, standing)
    : await createAccountFor(context, identity, namesFor(policy.oidc, claims, identity.subject), standing);
  const { token, ticket } = newTicket(account, "session", policy.oidc.session_hours * HOUR_MS);
  await store.logins.addTicket(ticket);
  return { account, token };
}

/** Takes the answer with which the provider sent the browser back. */
export async function finishSignOn(
  context: AdminContext,
  provider: IdentityProvider,
  challenge: Challenge,
  answer: URLSearchParams,
): Promise<Session | Refusal> {
  const rates = [failuresFromAddress(context, "single sign-on")];
  const person = await throttled(context, rates, () => provider.identify(challenge, answer));
  return admit(actingAs(context, ACTORS.singleSignOn), person);
}

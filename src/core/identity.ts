import type { Account, AuditEntry } from "./records";

/** Who someone is at an OpenID Connect provider. Names and mail addresses can be changed and reused, but this cannot. */
export type Identity = { issuer: string; subject: string };

/** Where the provider sends the browser back to, below the service's address. */
export const CALLBACK_PATH = "/api/v1/oidc/callback";

export type Claims = Record<string, unknown>;

/** What ties the provider's answer to the sign-in that asked for it. */
export type Challenge = { state: string; nonce: string; verifier: string; redirectUri: string };

/** Both methods throw `provider_unavailable`, with a cause that is meant for the operator. */
export type IdentityProvider = {
  /** The provider's page to send the browser to. */
  authorizationUrl(challenge: Challenge): Promise<string>;
  /** Redeems the code in the provider's answer. Throws `unauthorized` if the provider turned the person away. */
  identify(challenge: Challenge, answer: URLSearchParams): Promise<{ identity: Identity; claims: Claims }>;
};

/** Why a sign-in through the provider failed, as the console's page is told. */
export type SignOnFailure = "expired" | "denied" | "not_in_group" | "disabled" | "throttled" | "unavailable";

/** A claim by its name, or else by a path with dots, such as `realm_access.roles`. */
export function claimAt(claims: unknown, name: string): unknown {
  if (typeof claims !== "object" || claims === null) return undefined;
  if (Object.hasOwn(claims, name)) return (claims as Claims)[name] ?? undefined;
  const parent = Object.keys(claims).find((key) => name.startsWith(`${key}.`));
  return parent === undefined ? undefined : claimAt((claims as Claims)[parent], name.slice(parent.length + 1));
}

/** An account has at most one identity, and an identity at most one account. */
export type IdentityStore = {
  accountOf(identity: Identity): Promise<Account | undefined>;
  ofAccount(accountId: string): Promise<Identity | undefined>;
  /** False if the name is taken, or the identity has an account already. */
  createAccount(identity: Identity, account: Account, entry: AuditEntry): Promise<boolean>;
  /** Takes the identity from any account that had it, removes the password, and signs both accounts out. */
  link(identity: Identity, accountId: string, entry: AuditEntry): Promise<void>;
  /** Also signs the account out. */
  unlink(accountId: string, entry: AuditEntry): Promise<void>;
};

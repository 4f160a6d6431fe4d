import { randomInt } from "node:crypto";
import { ConvertdError } from "../core/errors";
import { newId } from "../core/ids";
import { type Account, type ApiKey, SCOPES, type Scope } from "../core/records";
import type { KeyWithAccount } from "../core/store";
import { auditEntry } from "./audit";
import type { AdminContext } from "./context";

const ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
export const PREFIX_LENGTH = 12;
export const KEY_START = "cvd_";

export type KeySettings = { scopes?: Scope[]; requestsPerMinute?: number; conversionsPerMinute?: number };

export function randomToken(prefix: string): string {
  return prefix + Array.from({ length: 44 }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

/** A token holds over 200 random bits beyond its prefix, so a slow hash would add nothing. */
export function hashToken(token: string): string {
  return Bun.SHA256.hash(token, "hex");
}

export function requireApiAccess({ policy }: AdminContext, account: Account): void {
  if (policy.tiers[account.tier].api_access) return;
  const message = `The ${account.tier} tier has no API access. Move the account to another tier, or set tiers.${account.tier}.api_access.`;
  throw new ConvertdError("tier_required", message);
}

/** The secret is returned here and never again: only its hash is stored. */
export async function createKey(
  context: AdminContext,
  account: Account,
  settings: KeySettings = {},
): Promise<{ secret: string; key: ApiKey }> {
  if (account.disabled) throw new ConvertdError("invalid_request", `The account ${account.name} is disabled.`);
  requireApiAccess(context, account);
  const secret = randomToken(KEY_START);
  const key: ApiKey = {
    id: newId(),
    accountId: account.id,
    prefix: secret.slice(0, PREFIX_LENGTH),
    hash: hashToken(secret),
    scopes: [...new Set(settings.scopes ?? SCOPES)],
    requestsPerMinute: settings.requestsPerMinute ?? null,
    conversionsPerMinute: settings.conversionsPerMinute ?? null,
    createdAt: Date.now(),
    lastUsedAt: null,
    revokedAt: null,
    label: null,
  };
  await context.store.keys.create(
    key,
    auditEntry(context, "key.created", account, { key_prefix: key.prefix, scopes: key.scopes }),
  );
  return { secret, key };
}

export async function revokeKey(context: AdminContext, { key, account }: KeyWithAccount): Promise<void> {
  if (key.revokedAt !== null) return;
  await context.store.keys.revoke(key.id, auditEntry(context, "key.revoked", account, { key_prefix: key.prefix }));
}

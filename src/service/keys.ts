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
const MAX_LABEL = 80;

export type KeySettings = {
  scopes?: Scope[];
  requestsPerMinute?: number;
  conversionsPerMinute?: number;
  label?: string;
};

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

/** An empty label is none. */
function acceptLabel(text: string): string | null {
  const label = text.trim().toWellFormed();
  if (label.length <= MAX_LABEL && !/\p{Cc}/u.test(label)) return label || null;
  const message = `A key's label is one line of up to ${MAX_LABEL} characters.`;
  throw new ConvertdError("invalid_request", message, { field: "label" });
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
    label: acceptLabel(settings.label ?? ""),
  };
  await context.store.keys.create(
    key,
    auditEntry(context, "key.created", account, {
      key_prefix: key.prefix,
      label: key.label ?? undefined,
      scopes: key.scopes,
    }),
  );
  return { secret, key };
}

export async function revokeKey(context: AdminContext, { key, account }: KeyWithAccount): Promise<void> {
  if (key.revokedAt !== null) return;
  await context.store.keys.revoke(
    key.id,
    auditEntry(context, "key.revoked", account, { key_prefix: key.prefix, label: key.label ?? undefined }),
  );
}

export async function labelKey(context: AdminContext, { key, account }: KeyWithAccount, text: string): Promise<void> {
  const label = acceptLabel(text);
  if (label === key.label) return;
  const entry = auditEntry(context, "key.labelled", account, { key_prefix: key.prefix, label: label ?? undefined });
  await context.store.keys.setLabel(key.id, label, entry);
}

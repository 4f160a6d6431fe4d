import { MAX_NAME_LENGTH } from "../core/account-names";
import { type Claims, claimAt } from "../core/identity";
import type { Account } from "../core/records";
import type { OidcPolicy } from "./context";
import { hashToken } from "./keys";

// What the provider's claims about a person mean for their account.

/** A part is absent where the config leaves it to the admins. */
export type Standing = Partial<Pick<Account, "tier" | "admin">>;

export function usesGroups(oidc: OidcPolicy): boolean {
  return [oidc.required_groups, oidc.admin_groups, oidc.max_groups, oidc.pro_groups].flat().length > 0;
}

/** Providers send a list, one name alone, or an object with the names as its keys. */
export function groupsIn(oidc: OidcPolicy, claims: Claims): string[] {
  const claim = claimAt(claims, oidc.groups_claim) ?? [];
  const isKeyed = typeof claim === "object" && !Array.isArray(claim);
  const groups: unknown[] = isKeyed ? Object.keys(claim) : [claim].flat();
  return groups.filter((group) => typeof group === "string" || typeof group === "number").map(String);
}

/** Gives undefined for someone who is in none of the required groups. */
export function standingOf(oidc: OidcPolicy, groups: string[]): Standing | undefined {
  const isIn = (listed: string[]): boolean => listed.some((group) => groups.includes(group));
  if (oidc.required_groups.length > 0 && !isIn(oidc.required_groups)) return undefined;
  const standing: Standing = {};
  if (oidc.admin_groups.length > 0) standing.admin = isIn(oidc.admin_groups);
  if (oidc.max_groups.length + oidc.pro_groups.length > 0) standing.tier = oidc.default_tier;
  if (isIn(oidc.pro_groups)) standing.tier = "pro";
  if (isIn(oidc.max_groups)) standing.tier = "max";
  return standing;
}

function asName(claim: unknown): string {
  if (typeof claim !== "string") return "";
  return claim
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}._@+-]+/gu, "-")
    .replace(/^[^\p{L}\p{N}]+|-$/gu, "");
}

/** Valid names for a new account, best first. The last comes from the subject, so nobody else has it by chance. */
export function namesFor(oidc: OidcPolicy, claims: Claims, subject: string): string[] {
  const own = `-${hashToken(subject).slice(0, 10)}`;
  const stem = [claimAt(claims, oidc.name_claim), claims.email, claims.name].map(asName).find(Boolean);
  if (!stem) return [`user${own}`];
  const endings = ["", "-2", "-3", "-4", "-5", own];
  return endings.map((ending) => [...stem].slice(0, MAX_NAME_LENGTH - ending.length).join("") + ending);
}

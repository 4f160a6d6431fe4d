import type { AuditEntry } from "./records";

/** The actors that are not accounts. Each has a space, which no account's name can have. */
export const ACTORS = {
  commandLine: "command line",
  server: "the server",
  scanner: "virus scanner",
  singleSignOn: "single sign-on",
  /** For an entry from a release that kept no actor. */
  unknown: "not recorded",
} as const;

export function isAccountActor(actor: string): boolean {
  return !Object.values<string>(ACTORS).includes(actor);
}

/** An entry must pass all that are given. It is at or after `since`, and before `until`. */
export type AuditFilter = { event?: string; account?: string; actor?: string; since?: number; until?: number };

export type AuditStore = {
  add(entry: AuditEntry): Promise<void>;
  /** Oldest first. */
  entries(filter?: AuditFilter): AsyncIterable<AuditEntry>;
  /** Newest first, from the entry after the one with the id `before`. */
  page(filter: AuditFilter, before: string | undefined, limit: number): Promise<(AuditEntry & { id: string })[]>;
  /** Each event that the log holds, once. */
  events(): Promise<string[]>;
};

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

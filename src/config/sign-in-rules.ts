import { type Value, variableFor } from "./settings";

const ON_THIS_MACHINE = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|\/|$)/;

/** The faults that lie between the keys for signing in. A key whose own value is wrong maps to undefined. */
export function signInFaults(values: Map<string, Value | undefined>): string[] {
  if (values.get("console.passwords") === false && !values.has("oidc.issuer")) {
    return ["console.passwords may be false only with oidc.issuer set, or nobody could sign in."];
  }
  const issuer = values.get("oidc.issuer");
  if (typeof issuer !== "string") return [];
  const faults: string[] = [];
  if (issuer.startsWith("http:") && !ON_THIS_MACHINE.test(issuer)) {
    faults.push("oidc.issuer must be an https:// URL, unless the provider is on this machine.");
  }
  if (issuer.includes("/.well-known/")) faults.push("oidc.issuer must end before /.well-known/.");
  if (!values.has("oidc.client_id")) {
    faults.push(`oidc.client_id is needed when oidc.issuer is set. Set it, or ${variableFor("oidc.client_id")}.`);
  }
  return faults;
}

import { ownUrl } from "../../config/addresses";
import type { Config } from "../../config/schema";
import { CALLBACK_PATH } from "../../core/identity";
import { providerSettings } from "../oidc";
import { attempt, type Finding, fault, ok, warning } from "./finding";

const CHECK = "oidc";

async function checkProvider(config: Config): Promise<Finding[]> {
  const redirectUri = ownUrl(config.server) + CALLBACK_PATH;
  const { probeProvider } = await import("../oidc/probe");
  const { signingKeys, lacksPkce, clientRefusal } = await probeProvider(providerSettings(config), redirectUri);
  const findings: Finding[] = [];
  if (clientRefusal) {
    const fix = "Compare oidc.client_id, oidc.client_secret and oidc.client_auth with the client at the provider.";
    findings.push(fault(CHECK, `The client is not accepted: ${clientRefusal}.`, fix));
  }
  if (signingKeys === 0) {
    const fix = "Have the provider sign ID tokens with a key pair, as RS256 does, and not with the client's secret.";
    findings.push(fault(CHECK, "The provider publishes no signing key.", fix));
  }
  if (lacksPkce) findings.push(warning(CHECK, "The provider does not list PKCE with S256.", "Switch it on there."));
  if (findings.length > 0) return findings;
  return [ok(CHECK, `${config.oidc.issuer} answers, and takes the client. Its redirect URI must be ${redirectUri}.`)];
}

export async function checkOidc(config: Config): Promise<Finding[]> {
  if (!config.oidc.issuer || !config.console.enabled) return [];
  const fix = "Check oidc.issuer, and that this machine reaches it with no proxy. A private CA goes in oidc.ca_file.";
  const findings = await attempt(CHECK, fix, () => checkProvider(config));
  if (config.server.public_url) return findings;
  const message = "server.public_url is unset, so the redirect URI changes with the address that a browser uses.";
  return [...findings, warning(CHECK, message, "Set server.public_url to the address that people open.")];
}

import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Config } from "../../config/schema";
import { ConvertdError, errnoOf } from "../../core/errors";
import type { IdentityProvider } from "../../core/identity";
import type { ProviderSettings } from "./requests";

function readAuthorities(path: string): string {
  try {
    const pem = readFileSync(path, "utf8");
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    const message = `oidc.ca_file must be a readable PEM file of certificates, and ${path} is not (${errnoOf(error)}).`;
    throw new ConvertdError("misconfigured", message);
  }
}

export function providerSettings({ oidc }: Config): ProviderSettings {
  return { ...oidc, ca: oidc.ca_file ? readAuthorities(oidc.ca_file) : undefined };
}

/** Neither loads the library nor contacts the provider until someone signs in. */
export function openIdentityProvider(config: Config): IdentityProvider | undefined {
  if (!config.oidc.issuer) return undefined;
  const settings = providerSettings(config);
  let loading: Promise<IdentityProvider> | undefined;
  function loaded(): Promise<IdentityProvider> {
    loading ??= import("./provider").then(({ createProvider }) => createProvider(settings));
    return loading;
  }
  return {
    authorizationUrl: async (challenge) => (await loaded()).authorizationUrl(challenge),
    identify: async (challenge, answer) => (await loaded()).identify(challenge, answer),
  };
}

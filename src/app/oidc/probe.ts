import * as client from "openid-client";
import { describeFailure, refusalIn } from "./failures";
import { discover } from "./provider";
import { type ProviderSettings, providerFetch } from "./requests";

/** What the doctor can learn of the provider with nobody signing in. */
export type Probe = { signingKeys: number; lacksPkce: boolean; clientRefusal: string | undefined };

async function countSigningKeys(settings: ProviderSettings, address: string | undefined): Promise<number> {
  if (!address) return 0;
  const answer = await providerFetch(settings)(address, { method: "GET", headers: {} });
  const published = (await answer.json().catch(() => null)) as { keys?: { use?: string }[] } | null;
  return Array.isArray(published?.keys) ? published.keys.filter((key) => key?.use !== "enc").length : 0;
}

/** A provider checks the client before the code. So a made-up code is called invalid only if the client is known. */
async function clientRefusal(provider: client.Configuration, redirectUri: string): Promise<string | undefined> {
  const grant = { code: "convertd-doctor", redirect_uri: redirectUri, code_verifier: client.randomPKCECodeVerifier() };
  try {
    await client.genericGrantRequest(provider, "authorization_code", grant);
    return undefined;
  } catch (error) {
    const refusal = refusalIn(error);
    if (!refusal) throw error;
    return ["invalid_grant", "invalid_request"].includes(refusal.error ?? "") ? undefined : describeFailure(error);
  }
}

export async function probeProvider(settings: ProviderSettings, redirectUri: string): Promise<Probe> {
  try {
    const provider = await discover(settings);
    const { jwks_uri, code_challenge_methods_supported: methods } = provider.serverMetadata();
    return {
      signingKeys: await countSigningKeys(settings, jwks_uri),
      // Some providers do PKCE without listing any method.
      lacksPkce: methods !== undefined && !methods.includes("S256"),
      clientRefusal: await clientRefusal(provider, redirectUri),
    };
  } catch (error) {
    throw new Error(`Nobody can sign in through ${settings.issuer}: ${describeFailure(error)}.`);
  }
}

import * as client from "openid-client";
import { ADDRESS_FORMS } from "../../config/addresses";
import { ConvertdError } from "../../core/errors";
import { type Challenge, type Claims, claimAt, type IdentityProvider } from "../../core/identity";
import { quoted } from "../../core/spelling";
import { usesGroups } from "../../service/claims";
import { describeFailure, refusalIn } from "./failures";
import { type ProviderSettings, providerFetch } from "./requests";

function clientAuthentication({ client_secret, client_auth }: ProviderSettings): client.ClientAuth {
  if (!client_secret) return client.None();
  return client_auth === "post" ? client.ClientSecretPost(client_secret) : client.ClientSecretBasic(client_secret);
}

/**
 * Reads the provider's description. Nothing is kept from one sign-in to the next, because the library would refuse a
 * new signing key for a minute, and trust a withdrawn one for five.
 */
export async function discover(settings: ProviderSettings): Promise<client.Configuration> {
  const { issuer, client_id } = settings;
  const address = new URL(`${issuer}/.well-known/openid-configuration`);
  // The config takes plain HTTP only for a provider on this machine.
  const overHttp = address.protocol === "http:" ? [client.allowInsecureRequests] : [];
  const provider = await client.discovery(address, client_id, undefined, clientAuthentication(settings), {
    [client.customFetch]: providerFetch(settings),
    execute: [client.enableNonRepudiationChecks, ...overHttp],
  });
  // Some issuers end in a slash, which the config drops. The library would count that as a difference.
  const stated = provider.serverMetadata().issuer;
  if (ADDRESS_FORMS.url.read(stated) === issuer) return provider;
  throw new Error(`the provider calls itself ${quoted(stated)}, which is not oidc.issuer`);
}

/** Userinfo is asked only for what the ID token lacks. If it fails so does the sign-in, or rights would be lost. */
async function claimsOf(
  settings: ProviderSettings,
  provider: client.Configuration,
  idToken: client.IDToken,
  accessToken: string,
): Promise<Claims> {
  const wanted = usesGroups(settings) ? [settings.name_claim, settings.groups_claim] : [settings.name_claim];
  const missing = wanted.filter((name) => claimAt(idToken, name) === undefined);
  if (missing.length === 0 || !provider.serverMetadata().userinfo_endpoint) return idToken;
  const userinfo = await client.fetchUserInfo(provider, accessToken, idToken.sub);
  return { ...userinfo, ...idToken, ...Object.fromEntries(missing.map((name) => [name, claimAt(userinfo, name)])) };
}

async function identify(
  settings: ProviderSettings,
  { state, nonce, verifier, redirectUri }: Challenge,
  answer: URLSearchParams,
): ReturnType<IdentityProvider["identify"]> {
  const provider = await discover(settings);
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  const tokens = await client.authorizationCodeGrant(provider, new URL(`${redirectUri}?${answer}`), checks);
  const idToken = tokens.claims();
  if (!idToken?.sub) throw new Error("the provider named no subject");
  const claims = await claimsOf(settings, provider, idToken, tokens.access_token);
  return { identity: { issuer: settings.issuer, subject: idToken.sub }, claims };
}

function explain(error: unknown): never {
  const details = { cause: new Error(`Single sign-on failed: ${describeFailure(error)}`) };
  if (refusalIn(error)?.error === "access_denied") {
    throw new ConvertdError("unauthorized", "The sign-in provider refused.", details);
  }
  const message = "The sign-in provider is not available. Try again, or ask an admin to run the doctor.";
  throw new ConvertdError("provider_unavailable", message, { ...details, retryAfterSeconds: 5 });
}

export function createProvider(settings: ProviderSettings): IdentityProvider {
  let discovering: Promise<client.Configuration> | undefined;

  async function authorizationUrl({ state, nonce, verifier, redirectUri }: Challenge): Promise<string> {
    // Anyone may start a sign-in, so those that start together share one request to the provider.
    discovering ??= discover(settings).finally(() => {
      discovering = undefined;
    });
    const url = client.buildAuthorizationUrl(await discovering, {
      redirect_uri: redirectUri,
      scope: [...new Set(["openid", ...settings.scopes])].join(" "),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    });
    return url.href;
  }

  return {
    authorizationUrl: (challenge) => authorizationUrl(challenge).catch(explain),
    identify: (challenge, answer) => identify(settings, challenge, answer).catch(explain),
  };
}

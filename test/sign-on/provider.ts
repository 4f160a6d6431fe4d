import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { atEnd, tempDir } from "../support/folders";
import { freePort, tool } from "../support/tools";

export const CLIENT_SECRET = "a secret: with +, % and &";
const SCOPE = "openid profile email";
const LOGIN_PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Subject <input name="subject"></label><button>Continue</button>
<button name="refuse" value="yes">Refuse</button></form>`;

/** A private CA, and its certificate for localhost. */
function makeCertificates() {
  const folder = tempDir("provider");
  const [ca, caKey, cert, key] = ["ca.pem", "ca.key", "cert.pem", "cert.key"].map((name) => join(folder, name));
  const request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ");
  tool("openssl", ...request, "-subj", "/CN=Test CA", "-keyout", caKey, "-out", ca);
  const leaf = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"];
  tool(
    "openssl",
    ...request,
    ...leaf,
    "-subj",
    "/CN=localhost",
    "-CA",
    ca,
    "-CAkey",
    caKey,
    "-keyout",
    key,
    "-out",
    cert,
  );
  return { caFile: ca, cert: readFileSync(cert), key: readFileSync(key) };
}

function newSigningKey(kid = randomUUID()) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return { ...privateKey.export({ format: "jwk" }), kid };
}

async function logIn(provider, request, response) {
  if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
  const form = new URLSearchParams(await text(request));
  if (form.has("refuse")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const accountId = form.get("subject");
  const grant = new provider.Grant({ accountId, clientId: "convertd" });
  grant.addOIDCScope(SCOPE);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

/**
 * A real provider at https://localhost, which is another site than the service's 127.0.0.1. `people` maps subjects to
 * claims. `faults` maps a path to a handler that answers in the provider's place.
 */
export async function startProvider(serviceUrls) {
  const { caFile, cert, key } = makeCertificates();
  const port = freePort();
  // As with some products, the issuer ends in a slash.
  const issuer = `https://localhost:${port}/`;
  let current = null;

  const rig = {
    issuer,
    ca: readFileSync(caFile, "utf8"),
    people: {},
    faults: {},
    requests: [],
    newSigningKey,
    env: {
      CONVERTD_OIDC_ISSUER: issuer,
      CONVERTD_OIDC_CLIENT_ID: "convertd",
      CONVERTD_OIDC_CLIENT_SECRET: CLIENT_SECRET,
      CONVERTD_OIDC_CA_FILE: caFile,
    },

    /** Starts afresh, with a new signing key and none of the old. The claims come from userinfo unless told otherwise. */
    restart({ claimsInIdToken = false } = {}) {
      rig.signingKey = newSigningKey();
      const provider = new Provider(issuer, {
        clients: [
          {
            client_id: "convertd",
            client_secret: CLIENT_SECRET,
            redirect_uris: serviceUrls.map((url) => `${url}/api/v1/oidc/callback`),
            id_token_signed_response_alg: "ES256",
          },
        ],
        jwks: { keys: [rig.signingKey] },
        cookies: { keys: [randomUUID()] },
        pkce: { required: () => true },
        claims: { profile: ["preferred_username", "groups", "realm_access"], email: ["email"] },
        conformIdTokenClaims: !claimsInIdToken,
        features: { devInteractions: { enabled: false } },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...rig.people[sub] }) }),
      });
      current = { provider, handle: provider.callback() };
    },

    listen: () => new Promise((resolve) => server.listen(port, "127.0.0.1", resolve)),
  };

  const server = createServer({ cert, key }, (request, response) => {
    const { pathname } = new URL(request.url, issuer);
    rig.requests.push(pathname);
    if (rig.faults[pathname]) return rig.faults[pathname](response);
    if (pathname.startsWith("/interaction/")) return logIn(current.provider, request, response);
    return current.handle(request, response);
  });
  atEnd(() => server.close().closeAllConnections());
  rig.restart();
  return rig;
}

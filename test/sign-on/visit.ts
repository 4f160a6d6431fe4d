import { apiClient, ok } from "../support/client";

// What a browser does in a sign-in, one leg at a time, so that a test can change something between the legs.

const cookiesSetBy = ({ headers }) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .filter((cookie) => !cookie.endsWith("="));

export const startReply = (url, page) => apiClient(url).post("/api/v1/oidc/start", { page });

/** Goes to the provider and fills in its form. Returns the provider's answer, and the service's own cookie. */
export async function visitProvider(provider, url, form, changeRequest = () => {}) {
  const started = await startReply(url, "#/keys");
  let next = new URL(ok(started).url);
  changeRequest(next.searchParams);
  const jar = new Map();
  while (next.href.startsWith(provider.issuer)) {
    const response = await fetch(next, {
      ...(next.pathname.startsWith("/interaction/") && { method: "POST", body: new URLSearchParams(form) }),
      headers: { cookie: [...jar.values()].join("; ") },
      redirect: "manual",
      tls: { ca: provider.ca },
    });
    if (!response.headers.has("location")) throw new Error(`The provider stopped: ${await response.text()}`);
    for (const cookie of cookiesSetBy(response)) jar.set(cookie.split("=")[0], cookie);
    next = new URL(response.headers.get("location"), next);
  }
  return { answer: next.search, cookie: cookiesSetBy(started).join("; ") };
}

/** Gives `failure`, or else the `account` that is now signed in. */
export async function comeBack(url, { answer, cookie }) {
  const reply = await apiClient(url).get(`/api/v1/oidc/callback${answer}`, { cookie });
  const location = reply.headers.get("location");
  const session = { cookie: cookiesSetBy(reply).join("; ") };
  const whoAmI = async () => ok(await apiClient(url).get("/api/v1/session", session)).account;
  return { location, failure: /sign_on_failure=(\w+)/.exec(location)?.[1], account: await whoAmI(), whoAmI };
}

export const signOn = async (provider, url, subject) => comeBack(url, await visitProvider(provider, url, { subject }));

import { Type } from "@sinclair/typebox";
import { type AnyElysia, Elysia } from "elysia";
import type { ErrorCode } from "../../core/errors";
import { CALLBACK_PATH, type IdentityProvider, type SignOnFailure } from "../../core/identity";
import { finishSignOn, newChallenge, type Refusal } from "../../service/single-sign-on";
import { baseUrlOf, jsonBody, type Site } from "../endpoint-routes";
import { explainError } from "../error-response";
import { contextFor, logFieldsOf } from "../request-log";
import { requireOwnPage, sessionCookie } from "./cookie";
import { forgetSignOn, recallSignOn, rememberSignOn } from "./pending-sign-on";

const START_PAGE = "#/";
const FAILURES: Partial<Record<ErrorCode, SignOnFailure>> = { unauthorized: "denied", rate_limited: "throttled" };

function headersWith(cookies: string[]): Headers {
  const headers = new Headers({ "cache-control": "no-store", "referrer-policy": "no-referrer" });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return headers;
}

/** The page needs no cookie to load, and its own requests are same-site, so they carry the strict session cookie. */
function backToConsole(baseUrl: string, page: string, cookies: string[]): Response {
  const headers = headersWith(cookies);
  headers.set("location", `${baseUrl}/${page}`);
  return new Response(null, { status: 303, headers });
}

/** Only a code goes into the address, so that no link can put its own words on the sign-in page. */
function withFailure(page: string, failure: SignOnFailure): string {
  return `${page}${page.includes("?") ? "&" : "?"}sign_on_failure=${failure}`;
}

async function start(site: Site, provider: IdentityProvider, request: Request, wanted = ""): Promise<Response> {
  const baseUrl = baseUrlOf(site, request);
  const challenge = newChallenge(baseUrl + CALLBACK_PATH);
  const url = await provider.authorizationUrl(challenge);
  const page = /^#\/[!-~]{0,300}$/.test(wanted) ? wanted : START_PAGE;
  const cookies = rememberSignOn(site.context.vault, request, baseUrl, { ...challenge, page });
  return Response.json({ url }, { headers: headersWith(cookies) });
}

async function finish(site: Site, provider: IdentityProvider, request: Request): Promise<Response> {
  const { log, vault } = site.context;
  const baseUrl = baseUrlOf(site, request);
  const answer = new URL(request.url, baseUrl).searchParams;
  const pending = recallSignOn(vault, request, answer.get("state") ?? "");
  if (!pending) return backToConsole(baseUrl, withFailure(START_PAGE, "expired"), []);

  function asRefusal(thrown: unknown): Refusal {
    const error = explainError(thrown, request);
    log.warn({ code: error.code, err: error.cause }, error.message);
    return { failure: FAILURES[error.code] ?? "unavailable" };
  }
  const outcome = await finishSignOn(contextFor(site.context, request), provider, pending, answer).catch(asRefusal);
  const spent = forgetSignOn(baseUrl, pending);
  if ("failure" in outcome) return backToConsole(baseUrl, withFailure(pending.page, outcome.failure), [spent]);
  logFieldsOf(request).account = outcome.account.name;
  return backToConsole(baseUrl, pending.page, [spent, sessionCookie(baseUrl, outcome.token)]);
}

export function singleSignOnRoutes(site: Site, provider: IdentityProvider): AnyElysia {
  return new Elysia()
    .get(CALLBACK_PATH, ({ request }) => finish(site, provider, request))
    .onTransform(({ request }) => requireOwnPage(request))
    .post(
      "/api/v1/oidc/start",
      ({ request, body }) => start(site, provider, request, body.page),
      jsonBody(
        Type.Object({ page: Type.Optional(Type.String({ expected: "a page of the console, such as #/keys" })) }),
      ),
    );
}

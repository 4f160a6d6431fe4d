import { Type } from "@sinclair/typebox";
import { type AnyElysia, Elysia } from "elysia";
import type { AdminContext } from "../../service/context";
import { usesPassword } from "../../service/identities";
import { hashToken } from "../../service/keys";
import { liveLink, redeemLink } from "../../service/links";
import { changePassword, type Session, sessionWith, signIn } from "../../service/sign-in";
import { type Endpoint, endpoint } from "../endpoint";
import { baseUrlOf, jsonBody, type Site } from "../endpoint-routes";
import { contextFor } from "../request-log";
import { csrfToken, requireOwnPage, sessionCookie, sessionToken } from "./cookie";

const Text = Type.String({
  minLength: 1,
  maxLength: 1024,
  pattern: "^[^\\x00]*$",
  expected: "text of up to 1024 characters",
});

/** Says who is signed in. Given the service's address, it also sets the session's cookie. */
async function sessionResponse(
  context: AdminContext,
  { account, token }: Session,
  baseUrl?: string,
): Promise<Response> {
  const { policy } = context;
  const { id, name, tier, admin } = account;
  const limits = { ...policy.tiers[tier], conversions_per_minute: policy.console.conversions_per_minute };
  const headers = { "cache-control": "no-store", ...(baseUrl && { "set-cookie": sessionCookie(baseUrl, token) }) };
  const me = { account: { id, name, tier, admin }, limits, uses_password: await usesPassword(context, account) };
  return Response.json({ ...me, csrf_token: csrfToken(token) }, { headers });
}

/** The calls that need no session. */
export function signInRoutes(site: Site): AnyElysia {
  const { context } = site;
  return new Elysia({ prefix: "/api/v1" })
    .get("/session", async ({ request }) => {
      const session = await sessionWith(context, sessionToken(request));
      if (session) return sessionResponse(context, session);
      // Being signed out is no error here, or every first visit would log a 401 in the browser.
      return Response.json({ account: null }, { headers: { "cache-control": "no-store" } });
    })
    .get("/sign-in-methods", () => {
      const { console, oidc } = context.policy;
      const methods = { passwords: console.passwords, provider: oidc.issuer ? oidc.label : null };
      return Response.json(methods, { headers: { "cache-control": "no-store" } });
    })
    .onTransform(({ request }) => requireOwnPage(request))
    .post(
      "/session",
      async ({ request, body }) => {
        const session = await signIn(contextFor(context, request), body.name.trim(), body.password);
        return sessionResponse(context, session, baseUrlOf(site, request));
      },
      jsonBody(Type.Object({ name: Text, password: Text })),
    )
    .post(
      "/setup/check",
      async ({ body }) => {
        const link = await liveLink(context, body.token);
        return Response.json({ link: link ? { account: link.account.name, sets_password: link.setsPassword } : null });
      },
      jsonBody(Type.Object({ token: Text })),
    )
    .post(
      "/setup",
      async ({ request, body }) => {
        const session = await redeemLink(contextFor(context, request), body.token, body.password);
        return sessionResponse(context, session, baseUrlOf(site, request));
      },
      jsonBody(Type.Object({ token: Text, password: Type.Optional(Text) })),
    );
}

export const SESSION: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/me",
    operation: "getMe",
    summary: "Who is signed in, their limits, and the CSRF token",
    status: 200,
    errors: [],
    handle: async ({ context, caller, request }) =>
      sessionResponse(context, { account: caller.account, token: sessionToken(request) ?? "" }),
  }),

  endpoint({
    method: "POST",
    path: "/me/password",
    operation: "changePassword",
    summary: "Change the password, and end every other session",
    body: Type.Object({ current_password: Text, password: Text }),
    status: 200,
    errors: [],
    async handle({ context, caller, request, body, baseUrl }) {
      const session = { account: caller.account, token: sessionToken(request) ?? "" };
      return sessionResponse(
        context,
        await changePassword(context, session, body.current_password, body.password),
        baseUrl,
      );
    },
  }),

  endpoint({
    method: "DELETE",
    path: "/session",
    operation: "signOut",
    summary: "Sign out",
    status: 204,
    errors: [],
    async handle({ context, request, baseUrl }) {
      await context.store.logins.drop(hashToken(sessionToken(request) ?? ""));
      return new Response(null, { status: 204, headers: { "set-cookie": sessionCookie(baseUrl) } });
    },
  }),
];

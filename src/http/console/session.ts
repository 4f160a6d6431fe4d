import { Type } from "@sinclair/typebox";
import type { AdminContext } from "../../service/context";
import { hashToken } from "../../service/keys";
import { changePassword, redeemLink, type Session, sessionWith, signIn } from "../../service/sign-in";
import { readJson, validate } from "../body";
import { type Endpoint, endpoint } from "../endpoint";
import type { Router } from "../router";
import { csrfToken, requireOwnPage, sessionCookie, sessionToken } from "./cookie";

const Text = Type.String({
  minLength: 1,
  maxLength: 1024,
  pattern: "^[^\\x00]*$",
  expected: "text of up to 1024 characters",
});

function me({ policy }: AdminContext, { account, token }: Session, cookieFor?: string): Response {
  const { id, name, tier, admin } = account;
  const limits = { ...policy.tiers[tier], conversions_per_minute: policy.limits.conversions_per_minute };
  const headers = { "cache-control": "no-store", ...(cookieFor && { "set-cookie": sessionCookie(cookieFor, token) }) };
  return Response.json({ account: { id, name, tier, admin }, limits, csrf_token: csrfToken(token) }, { headers });
}

/** The calls that need no session. */
export function mountSignIn(router: Router, context: AdminContext): void {
  // Being signed out is no error here, or every first visit would log a 401 in the browser.
  router.add("GET", "/api/v1/session", async ({ request }) => {
    const session = await sessionWith(context, sessionToken(request));
    return session
      ? me(context, session)
      : Response.json({ account: null }, { headers: { "cache-control": "no-store" } });
  });

  router.add("POST", "/api/v1/session", async ({ request }) => {
    requireOwnPage(request);
    const { name, password } = validate(Type.Object({ name: Text, password: Text }), await readJson(request));
    return me(
      context,
      await signIn(context, name.trim(), password, router.addressOf(request)),
      router.baseUrl(request),
    );
  });

  router.add("POST", "/api/v1/setup", async ({ request }) => {
    requireOwnPage(request);
    const { token, password } = validate(Type.Object({ token: Text, password: Text }), await readJson(request));
    return me(context, await redeemLink(context, token, password), router.baseUrl(request));
  });
}

export function sessionEndpoints(router: Router): Endpoint[] {
  return [
    endpoint({
      method: "GET",
      path: "/me",
      operation: "getMe",
      summary: "Who is signed in, their limits, and the CSRF token",
      status: 200,
      errors: [],
      handle: async ({ context, caller, request }) =>
        me(context, { account: caller.account, token: sessionToken(request) ?? "" }),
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
        return me(
          context,
          await changePassword(context, session, body.current_password, body.password, router.addressOf(request)),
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
}

import type { TObject } from "@sinclair/typebox";
import { type AnyElysia, Elysia } from "elysia";
import { ConvertdError } from "../core/errors";
import { refundIfThrottled, requireScope, takeRequestToken } from "../service/access";
import type { Caller } from "../service/context";
import { openIntake } from "../service/intake";
import type { Call, Endpoint, HttpContext } from "./endpoint";
import { readJson } from "./json-body";
import { describeEndpoint, headersSchema } from "./openapi";
import { contextFor, logFieldsOf } from "./request-log";
import { liftIdleTimeout, originOf } from "./wire/request";

// Elysia reads the source text of every hook to learn what it uses, and cannot read a method's shorthand.
// Hooks must therefore be arrow functions or declared functions.

/** What all routes of one running server share. */
export type Site = {
  context: HttpContext;
  /** The config's `server.public_url`, or nothing. */
  publicUrl: string;
  /** Aborts when the server stops listening. */
  closing: AbortSignal;
};

/** A table of endpoints under one prefix, with its own way of knowing the caller. */
export type Api = {
  prefix: string;
  endpoints: Endpoint[];
  authenticate(request: Request): Promise<Caller>;
  /** Throws if the caller may not use this API. It runs once the request has been counted. */
  authorize?(caller: Caller): void;
};

/** The service's root address as this client sees it. */
export function baseUrlOf({ publicUrl }: Site, request: Request): string {
  const baseUrl = publicUrl || originOf(request);
  if (!baseUrl) throw new ConvertdError("invalid_request", "The request needs a valid Host header.");
  return baseUrl;
}

/**
 * Elysia parses a body before `derive` can refuse the caller, and with `parse: "none"` it does not validate one.
 * So this parser leaves the body unread, and a `transform` hook reads it between `derive` and validation.
 */
function leaveUnread(): null {
  return null;
}

async function readBody(route: { request: Request; body: unknown }): Promise<void> {
  route.body = await readJson(route.request);
}

type JsonRoute<Body> = { parse: [typeof leaveUnread, "json"]; transform: typeof readBody; body: Body };

/** The hooks and the schema of a route that takes JSON. The parser "json" only names the type in the OpenAPI document. */
export function jsonBody<Body extends TObject>(schema: Body): JsonRoute<Body> {
  return {
    parse: [leaveUnread, "json"],
    transform: readBody,
    // Elysia closes an object that does not say whether it is open.
    body: { additionalProperties: true, ...schema } as Body,
  };
}

/** Elysia would convert the numbers itself, but its error for one that is out of range does not name the parameter. */
function convertNumbers(schema: TObject): (route: { query: Record<string, unknown> }) => void {
  const numeric = Object.keys(schema.properties).filter((name) => schema.properties[name]?.type !== "string");
  return ({ query }) => {
    for (const name of numeric) {
      if (query[name]) query[name] = Number(query[name]);
    }
  };
}

/**
 * Makes Elysia routes of an API's table. A request passes, in order: authentication, the rate limit, authorization,
 * the scope, reading the body, validation and the handler.
 */
export function apiRoutes(site: Site, api: Api): AnyElysia {
  const { context, closing } = site;
  const routes = new Elysia({ prefix: api.prefix }).derive(async ({ request }) => {
    const caller = await api.authenticate(request);
    logFieldsOf(request).account = caller.account.name;
    await takeRequestToken(context, caller);
    api.authorize?.(caller);
    return { caller };
  });

  for (const endpoint of api.endpoints) {
    const { scope } = endpoint;
    const json = endpoint.body && jsonBody(endpoint.body);
    const convertQuery = endpoint.query && convertNumbers(endpoint.query);
    const checkScope = ({ caller }: { caller: Caller }): void => scope && requireScope(caller, scope);
    routes.route(
      endpoint.method,
      endpoint.path,
      async ({ request, set, caller, params, body, query }) => {
        const idempotencyKey = endpoint.idempotent ? request.headers.get("idempotency-key") : null;
        const converts = scope === "convert:write";
        using intake = endpoint.form && openIntake(context, caller, { converts, idempotencyKey });
        const call: Call<never, never> = {
          context: contextFor(context, request),
          caller: { ...caller, hungUp: request.signal, intake },
          operation: endpoint.operation,
          id: (params as { id?: string } | undefined)?.id ?? "",
          body: body as never,
          query: query as never,
          idempotencyKey,
          baseUrl: baseUrlOf(site, request),
          request,
          logFields: logFieldsOf(request),
          stopSignals: () => [request.signal, closing],
          liftIdleTimeout: () => liftIdleTimeout(request),
        };
        // The scan of a large file outlasts the idle timeout.
        if (endpoint.body) call.liftIdleTimeout();
        const reply = await refundIfThrottled(context, caller, () => endpoint.handle(call));
        if (!(reply instanceof Response)) {
          set.status = endpoint.status;
          set.headers["cache-control"] = "no-store";
        }
        return reply;
      },
      {
        parse: json?.parse ?? "none",
        transform: [checkScope, json?.transform, convertQuery].filter((hook) => hook !== undefined),
        headers: headersSchema(endpoint),
        query: endpoint.query,
        body: json?.body,
        detail: describeEndpoint(endpoint, api.prefix.slice(1)),
      },
    );
  }
  return routes;
}

import { openapi } from "@elysiajs/openapi";
import { Elysia } from "elysia";
import { ConvertdError, errnoOf, messageOf } from "../core/errors";
import { quoted } from "../core/spelling";
import { SECOND_MS } from "../core/units";
import { callerWithKey, metered, requireScope } from "../service/access";
import type { Context } from "../service/context";
import { requireApiAccess } from "../service/keys";
import { V1 } from "./api/v1";
import { readJson, validate } from "./body";
import { mountDocs } from "./docs";
import type { Endpoint } from "./endpoint";
import { mountHealth } from "./health";
import { describe, SECURITY_SCHEMES } from "./openapi";
import { errorResponse } from "./problems";

export type HttpSettings = { hostname: string; port: number; publicUrl: string; docsFolder: string; version: string };

export type HttpServer = {
  url: string;
  /** Makes `/readyz` say no, so that a load balancer sends no new clients. */
  leave(): void;
  stop(graceSeconds: number): Promise<void>;
};

const NO_STORE = new Headers({ "cache-control": "no-store" });

function presentedKey({ headers }: Request): string | undefined {
  return /^Bearer\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? headers.get("x-api-key") ?? undefined;
}

function addressUsed({ url }: Request): string {
  const origin = /^https?:\/\/[\w.:[\]-]+(?=\/)/.exec(url)?.[0];
  if (!origin) throw new ConvertdError("invalid_request", "The request needs a valid Host header.");
  return origin;
}

/** Elysia's own parsing and validation are off: they would run before the key is checked, and echo the body. */
function mountApi(
  app: Elysia,
  context: Context,
  settings: HttpSettings,
  version: string,
  endpoints: Endpoint[],
  components: Record<string, unknown>,
): void {
  async function answer(endpoint: Endpoint, request: Request, id: string): Promise<Response> {
    const caller = await callerWithKey(context, presentedKey(request));
    return metered(context, caller, async () => {
      requireApiAccess(context, caller.account);
      if (endpoint.scope) requireScope(caller, endpoint.scope);
      const body = endpoint.body && validate(endpoint.body, await readJson(request));
      // A scan of a large file outlasts the idle timeout.
      if (endpoint.body) app.server?.timeout(request, 0);
      const baseUrl = settings.publicUrl || addressUsed(request);
      const reply = await endpoint.handle({ context, caller, id, body, baseUrl, request });
      if (reply instanceof Response) return reply;
      return Response.json(reply, { status: endpoint.status, headers: NO_STORE });
    });
  }

  for (const endpoint of endpoints) {
    app.route(
      endpoint.method,
      `/${version}${endpoint.path}`,
      ({ request, params }) => answer(endpoint, request, (params as { id?: string } | undefined)?.id ?? ""),
      { parse: "none", detail: describe(endpoint, version, components) },
    );
  }
}

function mountStorage(app: Elysia, { storage: { serve }, log }: Context): void {
  if (!serve) return;
  app.all(
    "/storage/*",
    ({ request }) =>
      serve(request).catch((error) => {
        // What is left of a refused upload is not worth reading.
        const response = errorResponse(error, log);
        response.headers.set("connection", "close");
        return response;
      }),
    { parse: "none", detail: { hide: true } },
  );
}

function createApp(context: Context, settings: HttpSettings, leaving: AbortSignal): Elysia {
  // By default Elysia finds the path by assuming a host name of several characters.
  const app = new Elysia({ handler: { standardHostname: false } });
  app.onError(({ code, error, request, path }) => {
    if (code !== "NOT_FOUND") return errorResponse(error, context.log);
    const message = `There is no ${request.method} ${quoted(path)}. The API is described at /docs.`;
    return errorResponse(new ConvertdError("not_found", message), context.log);
  });

  const schemas = {};
  mountHealth(app, context, leaving);
  mountDocs(app, settings.docsFolder);
  mountApi(app, context, settings, "v1", V1, schemas);
  mountStorage(app, context);

  const documentation = {
    info: {
      title: "convertd",
      version: settings.version,
      description: "Upload a file, convert it, and download the result.",
    },
    ...(settings.publicUrl && { servers: [{ url: settings.publicUrl }] }),
    components: { schemas, securitySchemes: SECURITY_SCHEMES },
  };
  app.use(openapi({ provider: null, specPath: "/openapi.json", documentation }));
  return app;
}

export function startHttp(context: Context, settings: HttpSettings): HttpServer {
  const { hostname, port } = settings;
  const leaving = new AbortController();
  const app = createApp(context, settings, leaving.signal);
  try {
    // Each route caps its own body. With reusePort, a second server would silently share the port.
    app.listen({ hostname, port, reusePort: false, maxRequestBodySize: Number.MAX_SAFE_INTEGER, idleTimeout: 75 });
  } catch (error) {
    const why = errnoOf(error) === "EADDRINUSE" ? "it is in use, or is not this machine's" : messageOf(error);
    throw new ConvertdError("misconfigured", `Cannot listen on ${hostname}:${port}: ${why}. Change server.listen.`);
  }
  const { server } = app;
  if (!server) throw new Error("Elysia did not start a server.");
  return {
    url: server.url.origin,
    leave: () => leaving.abort(),
    async stop(graceSeconds) {
      const timer = setTimeout(() => void server.stop(true), graceSeconds * SECOND_MS);
      await server.stop();
      clearTimeout(timer);
    },
  };
}

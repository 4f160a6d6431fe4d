import { openapi } from "@elysiajs/openapi";
import type { Elysia } from "elysia";
import { ConvertdError, errnoOf, messageOf } from "../core/errors";
import { SECOND_MS } from "../core/units";
import { callerWithKey } from "../service/access";
import type { Context } from "../service/context";
import { requireApiAccess } from "../service/keys";
import { V1 } from "./api/v1";
import { mountDocs } from "./docs";
import { mountHealth } from "./health";
import { type MetricsAccess, mountMetrics } from "./metrics";
import { mountSurface } from "./mount";
import { describe, SECURITY_SCHEMES } from "./openapi";
import { createRouter } from "./router";

export type HttpSettings = {
  hostname: string;
  port: number;
  publicUrl: string;
  tls?: { cert: string; key: string };
  metrics: MetricsAccess;
  docsFolder: string;
  version: string;
};

export type HttpServer = {
  url: string;
  /** Makes `/readyz` say no, so that a load balancer sends no new clients. */
  leave(): void;
  stop(graceSeconds: number): Promise<void>;
};

function presentedKey({ headers }: Request): string | undefined {
  return /^Bearer\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? headers.get("x-api-key") ?? undefined;
}

function createApp(context: Context, settings: HttpSettings, leaving: AbortSignal): Elysia {
  const router = createRouter(settings.publicUrl, context.log, context.metrics);
  mountHealth(router, context, leaving);
  mountMetrics(router, context.metrics, settings.metrics);
  mountDocs(router, settings.docsFolder);
  const { serve } = context.storage;
  if (serve) router.add("ALL", "/storage/*", ({ request }) => serve(request));

  const schemas = {};
  for (const [version, endpoints] of Object.entries({ v1: V1 })) {
    mountSurface(router, context, {
      prefix: `/${version}`,
      endpoints,
      identify: (request) => callerWithKey(context, presentedKey(request)),
      admit: (caller) => requireApiAccess(context, caller.account),
      describe: (endpoint) => describe(endpoint, version, schemas),
    });
  }

  const documentation = {
    info: {
      title: "convertd",
      version: settings.version,
      description: "Upload a file, convert it, and download the result.",
    },
    ...(settings.publicUrl && { servers: [{ url: settings.publicUrl }] }),
    components: { schemas, securitySchemes: SECURITY_SCHEMES },
  };
  for (const specPath of router.pathsOf("/openapi.json"))
    router.app.use(openapi({ provider: null, specPath, documentation }));
  return router.app;
}

export function startHttp(context: Context, settings: HttpSettings): HttpServer {
  const { hostname, port, tls } = settings;
  const leaving = new AbortController();
  const app = createApp(context, settings, leaving.signal);
  try {
    // Each route caps its own body. With reusePort, a second server would silently share the port.
    app.listen({ hostname, port, tls, reusePort: false, maxRequestBodySize: Number.MAX_SAFE_INTEGER, idleTimeout: 75 });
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

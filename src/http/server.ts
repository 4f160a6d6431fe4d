import { openapi } from "@elysiajs/openapi";
import type { Elysia } from "elysia";
import { ConvertdError, errnoOf, messageOf } from "../core/errors";
import { SECOND_MS } from "../core/units";
import { callerWithKey } from "../service/access";
import { requireApiAccess } from "../service/keys";
import { V1 } from "./api/v1";
import { V2 } from "./api/v2";
import { type ConsoleSettings, mountConsole } from "./console";
import { mountDocs } from "./docs";
import type { HttpContext } from "./endpoint";
import { mountHealth } from "./health";
import { type MetricsAccess, mountMetrics } from "./metrics";
import { mountSurface } from "./mount";
import { describeVersions } from "./openapi";
import { createRouter } from "./router";

export type HttpSettings = {
  hostname: string;
  port: number;
  publicUrl: string;
  tls?: { cert: string; key: string };
  metrics: MetricsAccess;
  servesApi: boolean;
  /** Absent when the console is switched off. */
  console?: ConsoleSettings;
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

function createApp(context: HttpContext, settings: HttpSettings, leaving: AbortSignal, closing: AbortSignal): Elysia {
  const router = createRouter(settings.publicUrl, context.log, context.metrics, closing);
  mountHealth(router, context, leaving);
  mountMetrics(router, context.metrics, settings.metrics);
  if (!settings.servesApi) return router.app;
  mountDocs(router, settings.docsFolder);
  if (settings.console) mountConsole(router, context, settings.console);
  const { serve } = context.storage;
  if (serve) router.add("ALL", "/storage/*", ({ request }) => serve(request));

  const versions = { v1: V1, v2: V2 };
  for (const [version, endpoints] of Object.entries(versions)) {
    mountSurface(router, context, {
      prefix: `/${version}`,
      endpoints,
      identify: (request) => callerWithKey(context, presentedKey(request)),
      admit: (caller) => requireApiAccess(context, caller.account),
    });
  }

  const documentation = {
    info: {
      title: "convertd",
      version: settings.version,
      description: "Upload a file, convert it, and download the result.",
    },
    ...(settings.publicUrl && { servers: [{ url: settings.publicUrl }] }),
    ...describeVersions(versions),
  };
  for (const specPath of router.pathsOf("/openapi.json"))
    router.app.use(openapi({ provider: null, specPath, documentation }));
  return router.app;
}

export function startHttp(context: HttpContext, settings: HttpSettings): HttpServer {
  const { hostname, port, tls } = settings;
  const [leaving, closing] = [new AbortController(), new AbortController()];
  const app = createApp(context, settings, leaving.signal, closing.signal);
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
      closing.abort();
      const timer = setTimeout(() => void server.stop(true), Math.max(1, graceSeconds) * SECOND_MS);
      await server.stop();
      clearTimeout(timer);
    },
  };
}

import { type AnyElysia, Elysia } from "elysia";
import { callerWithKey } from "../service/access";
import { requireApiAccess } from "../service/keys";
import { V1 } from "./api/v1";
import { V2 } from "./api/v2";
import { type ConsoleSettings, consoleRoutes } from "./console";
import type { Endpoint, HttpContext } from "./endpoint";
import { apiRoutes, type Site } from "./endpoint-routes";
import { type ListenSettings, listenOn } from "./listen";
import { healthRoutes, type MetricsAccess, metricsRoutes } from "./monitoring";
import { docsRoutes, openApiRoutes } from "./openapi";
import { requestLog } from "./request-log";
import { liftIdleTimeout } from "./wire/request";

export type HttpSettings = ListenSettings & {
  publicUrl: string;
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

export function presentedKey({ headers }: Request): string | undefined {
  return /^Bearer\s+(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? headers.get("x-api-key") ?? undefined;
}

function publicApiRoutes(site: Site, prefix: string, endpoints: Endpoint[]): AnyElysia {
  return apiRoutes(site, {
    prefix,
    endpoints,
    authenticate: (request) => callerWithKey(site.context, presentedKey(request)),
    authorize: (caller) => requireApiAccess(site.context, caller.account),
  });
}

function storageRoutes(serve: (request: Request) => Promise<Response>): AnyElysia {
  return new Elysia().all(
    "/storage/*",
    ({ request }) => {
      // The driver drops an upload that stalls, and passing a large one on to S3 outlasts the idle timeout.
      if (request.method === "PUT") liftIdleTimeout(request);
      return serve(request);
    },
    { parse: "none" },
  );
}

function allRoutes(site: Site, settings: HttpSettings, leaving: AbortSignal): AnyElysia[] {
  const { context } = site;
  const routes = [healthRoutes(context, leaving), metricsRoutes(context.metrics, settings.metrics)];
  if (!settings.servesApi) return routes;
  routes.push(
    publicApiRoutes(site, "/v1", V1),
    publicApiRoutes(site, "/v2", V2),
    openApiRoutes(settings.version, settings.publicUrl),
    docsRoutes(settings.docsFolder),
  );
  if (settings.console) routes.push(...consoleRoutes(site, settings.console));
  const serve = context.storage.serve ?? context.storage.relay;
  if (serve) routes.push(storageRoutes(serve));
  return routes;
}

function createApp(site: Site, settings: ListenSettings, routes: AnyElysia[]): AnyElysia {
  const { log, metrics } = site.context;
  const prefix = site.publicUrl && new URL(site.publicUrl).pathname.replace(/\/$/, "");
  const app = new Elysia({
    // By default it drops unknown fields silently, and we refuse them or warn of them.
    normalize: false,
  });
  // A hook covers only the routes that are added after it.
  app.use(requestLog(log, metrics, prefix, settings.trustedProxies));
  app.use(routes);
  // A reverse proxy may strip its path prefix or pass it on, so every route answers at both paths.
  if (prefix) app.use(new Elysia({ prefix }).use(routes));
  return app;
}

export async function startHttp(context: HttpContext, settings: HttpSettings): Promise<HttpServer> {
  const { publicUrl } = settings;
  const leaving = new AbortController();
  const closing = new AbortController();
  const site = { context, publicUrl, closing: closing.signal };
  const app = createApp(site, settings, allRoutes(site, settings, leaving.signal));
  const server = await listenOn(app, settings, "server.listen", context.log);
  return {
    url: server.url,
    leave: () => leaving.abort(),
    stop(graceSeconds) {
      closing.abort();
      return server.stop(graceSeconds);
    },
  };
}

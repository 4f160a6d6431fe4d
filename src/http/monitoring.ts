import { type AnyElysia, Elysia } from "elysia";
import { ConvertdError } from "../core/errors";
import type { Metrics } from "../core/metrics";
import type { Context } from "../service/context";
import { hashToken } from "../service/keys";

export type MetricsAccess = { token: string; public: boolean };

type Checks = Record<string, "ok" | "unavailable">;

const CHECKS_REUSED_MS = 100;

async function runChecks({ store, storage, scanner }: Context): Promise<Checks> {
  const pending = { database: store.check(), storage: storage.check(), scanner: scanner.signatures() };
  const results = await Promise.allSettled(Object.values(pending));
  return Object.fromEntries(
    Object.keys(pending).map((name, index) => [name, results[index]?.status === "fulfilled" ? "ok" : "unavailable"]),
  );
}

/** Anyone may ask, so callers share one round of checks, and are not told why a check failed. */
export function sharedChecks(context: Context): () => Promise<Checks> {
  let round: Promise<Checks> | undefined;
  function forgetRound(): void {
    round = undefined;
  }
  return () => {
    round ??= runChecks(context).finally(() => setTimeout(forgetRound, CHECKS_REUSED_MS));
    return round;
  };
}

/** `/readyz` says no once `leaving` aborts. */
export function healthRoutes(context: Context, leaving: AbortSignal): AnyElysia {
  const check = sharedChecks(context);
  return new Elysia()
    .get("/healthz", () => ({ status: "ok" }))
    .get("/readyz", async ({ set }) => {
      const checks = await check();
      const ready = !leaving.aborted && Object.values(checks).every((result) => result === "ok");
      set.status = ready ? 200 : 503;
      return { status: ready ? "ready" : "not_ready", checks };
    });
}

export function isServed(access: MetricsAccess): boolean {
  return access.token !== "" || access.public;
}

export async function metricsResponse(metrics: Metrics, access: MetricsAccess, request: Request): Promise<Response> {
  // Hashes are compared, so that the time taken tells a guesser nothing about the token.
  const expected = hashToken(`Bearer ${access.token}`);
  if (!access.public && hashToken(request.headers.get("authorization") ?? "") !== expected) {
    throw new ConvertdError("unauthorized", "Send the config's metrics.token as a bearer token.");
  }
  const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
  return new Response(await metrics.report(), { headers });
}

export function metricsRoutes(metrics: Metrics, access: MetricsAccess): AnyElysia {
  const routes = new Elysia();
  return isServed(access) ? routes.get("/metrics", ({ request }) => metricsResponse(metrics, access, request)) : routes;
}

import { type AnyElysia, Elysia } from "elysia";
import { asConvertdError, ConvertdError, type ErrorDetails } from "../core/errors";
import type { Metrics } from "../core/metrics";
import type { Context } from "../service/context";
import { hashToken } from "../service/keys";

export type MetricsAccess = { token: string; public: boolean };

type Checks = Record<string, "ok" | "unavailable" | NonNullable<ErrorDetails["outage"]>>;

const CHECKS_REUSED_MS = 100;

function resultOf(check: Promise<unknown>): Promise<Checks[string]> {
  return check.then(
    () => "ok",
    (error) => asConvertdError(error)?.details.outage ?? "unavailable",
  );
}

async function runChecks({ store, storage, scanner, checkDisk }: Context): Promise<Checks> {
  const [database, files, antivirus] = await Promise.all([
    resultOf(store.check()),
    // Every upload and job passes through the local disk, whichever driver stores it.
    resultOf(checkDisk().then(() => storage.check())),
    resultOf(scanner.signatures()),
  ]);
  return { database, storage: files, scanner: antivirus };
}

/** Anyone may ask, so callers share one round of checks, and are told only the kind of a failure. */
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

import { ConvertdError } from "../../core/errors";
import type { Context } from "../../service/context";
import { isServed, type MetricsAccess, metricsResponse, sharedChecks } from "../monitoring";
import { PLAIN_TEXT } from "./errors";
import { Refusal } from "./fields";

/** The release whose documented fields this port follows. Clients compare it to decide which fields to send. */
const GOTENBERG_VERSION = "8.34.0";

export type SystemSettings = { version: string; metrics: MetricsAccess };

type SystemRoute = (request: Request) => Promise<Response>;

function plainText(text: string): Response {
  return new Response(text, { headers: { "content-type": PLAIN_TEXT } });
}

/** The engines that Gotenberg's health check lists, each with a type of file that it makes a PDF of. */
const ENGINES = { chromium: "text/html", libreoffice: "application/msword" };

function isInstalled({ catalog }: Context, engine: string, mime: string): boolean {
  try {
    return catalog.plan({ op: "convert", to: "pdf" }, mime).some(({ operation }) => operation.id.startsWith(engine));
  } catch (error) {
    if (error instanceof ConvertdError) return false;
    throw error;
  }
}

/** Engines start when a job needs them, so one that is installed is up. One that is not is left out. */
function healthResponse(context: Context, checks: Record<string, string>): Response {
  const timestamp = new Date().toISOString();
  const up = { status: "up", timestamp };
  const details: Record<string, typeof up & { error?: string }> = {};
  for (const [engine, mime] of Object.entries(ENGINES)) {
    if (isInstalled(context, engine, mime)) details[engine] = up;
  }
  for (const [name, result] of Object.entries(checks)) {
    const error = `The ${name} is unavailable${result === "unavailable" ? "" : `: ${result}`}.`;
    details[name] = result === "ok" ? up : { status: "down", timestamp, error };
  }
  const isUp = Object.values(details).every(({ status }) => status === "up");
  return Response.json({ status: isUp ? "up" : "down", details }, { status: isUp ? 200 : 503 });
}

function absent(message: string): never {
  throw new Refusal(404, message, "not_found");
}

/** The routes that take no form, by their paths. They need no API key. */
export function systemRoutes(context: Context, { version, metrics }: SystemSettings): Record<string, SystemRoute> {
  const check = sharedChecks(context);
  return {
    "/": async () => plainText("This is convertd, speaking Gotenberg's API. Post a form to a route under /forms/."),
    "/health": async () => healthResponse(context, await check()),
    // Our own version goes in the part that comparisons of semantic versions leave out.
    "/version": async () => plainText(`${GOTENBERG_VERSION}+convertd-${version}`),
    "/debug": async () => absent("There is no /debug. To see the engines and the config, run convertd doctor."),
    "/prometheus/metrics": async (request) =>
      isServed(metrics)
        ? metricsResponse(context.metrics, metrics, request)
        : absent("Metrics are off. Set metrics.token or metrics.public in the config."),
  };
}

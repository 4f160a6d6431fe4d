import { randomBytes } from "node:crypto";
import { type AnyElysia, Elysia } from "elysia";
import { clientFinder } from "../core/client-address";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import type { AdminContext } from "../service/context";
import { errorResponse, explainError } from "./error-response";
import { methodOf, peerAddressOf } from "./wire/request";

/** The fields of a request's log line. Hooks and handlers add what they learn, such as the account or the job. */
export type LogFields = Record<string, unknown>;

type Entry = { id: string; client: string; startedAt: number; status: number; fields: LogFields };

const ENTRIES = new WeakMap<Request, Entry>();

function entryOf(request: Request): Entry {
  const entry = ENTRIES.get(request);
  if (!entry) throw new Error("This request did not pass through requestLog.");
  return entry;
}

export function logFieldsOf(request: Request): LogFields {
  return entryOf(request).fields;
}

/** Adds the client's address, as far as trusted proxies tell it. */
export function contextFor<Context extends AdminContext>(context: Context, request: Request): Context {
  return { ...context, clientAddress: entryOf(request).client };
}

/**
 * Sets the header on the response itself. Given anything in `set.headers`, Elysia copies a Response through a stream,
 * and a download loses its Content-Length.
 */
function withRequestId(request: Request, response: Response): Response {
  const entry = entryOf(request);
  entry.status = response.status;
  response.headers.set("x-request-id", entry.id);
  return response;
}

/** Successful GETs are logged at the debug level, because polls and downloads would drown everything else. */
function levelOf(method: string, status: number): keyof Log {
  if (status === 500) return "error";
  if (status > 500) return "warn";
  return status < 400 && (method === "GET" || method === "HEAD") ? "debug" : "info";
}

/** Gives every request an id, a log line, a count in the metrics and, if it fails, our error body. */
export function requestLog(log: Log, metrics: Metrics, pathPrefix: string, trustedProxies: string[]): AnyElysia {
  const findClient = clientFinder(trustedProxies);
  const processId = randomBytes(4).toString("hex");
  let count = 0;

  /** The route is logged in place of the URL, whose query may hold a signature. */
  function routeName(route: string | undefined): string {
    if (!route) return "unknown";
    return route.startsWith(`${pathPrefix}/`) ? route.slice(pathPrefix.length) : route;
  }

  return new Elysia()
    .onRequest(({ request }) => {
      const given = request.headers.get("x-request-id") ?? "";
      const id = /^[\w.-]{1,64}$/.test(given) ? given : `${processId}-${++count}`;
      const client = findClient(peerAddressOf(request), request.headers.get("x-forwarded-for"));
      ENTRIES.set(request, { id, client, startedAt: performance.now(), status: 200, fields: {} });
    })
    .onAfterHandle(({ request, responseValue, set }) => {
      if (responseValue instanceof Response) {
        withRequestId(request, responseValue);
      } else {
        const entry = entryOf(request);
        entry.status = Number(set.status);
        set.headers["x-request-id"] = entry.id;
      }
    })
    .onError(({ request, error: thrown }) => {
      const error = explainError(thrown, request);
      Object.assign(logFieldsOf(request), { code: error.code, err: error.cause });
      const response = errorResponse(error);
      // The rest of a refused upload is not worth reading.
      if (request.method === "PUT") response.headers.set("connection", "close");
      return withRequestId(request, response);
    })
    .onAfterResponse(({ request, route }) => {
      const { id, client, startedAt, status, fields } = entryOf(request);
      const method = methodOf(request);
      const name = routeName(route);
      const ms = Math.round(performance.now() - startedAt);
      metrics.requestAnswered(name, status);
      log[levelOf(method, status)]({ request: id, client, method, route: name, ...fields, status, ms }, "Request");
    })
    .as("global");
}

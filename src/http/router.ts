import { randomBytes } from "node:crypto";
import { Elysia } from "elysia";
import { asConvertdError, ConvertdError } from "../core/errors";
import type { Log } from "../core/log";
import type { Metrics } from "../core/metrics";
import { quoted } from "../core/spelling";
import { errorResponse } from "./problems";

export type Exchange = {
  request: Request;
  /** The path's `:id`. */
  id: string;
  /** Goes into the request's log line. */
  note: Record<string, unknown>;
};

export type Handler = (exchange: Exchange) => Response | Promise<Response>;

export type Router = {
  app: Elysia;
  /** A reverse proxy may strip its path prefix or pass it on, so a route answers at both paths. */
  pathsOf(path: string): string[];
  /** Aborts when the server stops listening. */
  closing: AbortSignal;
  add(method: string, path: string, handle: Handler): void;
  /** For an answer that may take longer than the idle timeout. */
  allowSlow(request: Request): void;
  addressOf(request: Request): string;
  /** The service's root address as this client sees it. */
  baseUrl(request: Request): string;
};

/** The OpenAPI document is written from the endpoints' declarations, and not from the routes. */
const HIDDEN = { hide: true };

function addressUsed({ url }: Request): string {
  const origin = /^https?:\/\/[\w.:[\]-]+(?=\/)/.exec(url)?.[0];
  if (!origin) throw new ConvertdError("invalid_request", "The request needs a valid Host header.");
  return origin;
}

/** Gives every request an id, a log line and our error body. Elysia's own parsing is off: it would echo passwords. */
export function createRouter(publicUrl: string, log: Log, metrics: Metrics, closing: AbortSignal): Router {
  // By default Elysia finds the path by assuming a host name of several characters.
  const app = new Elysia({ handler: { standardHostname: false } });
  const prefix = publicUrl && new URL(publicUrl).pathname.replace(/\/$/, "");
  const pathsOf = (path: string): string[] => (prefix ? [path, prefix + path] : [path]);
  const run = randomBytes(4).toString("hex");
  let count = 0;

  async function answer(route: string, handle: Handler, request: Request, id = ""): Promise<Response> {
    const started = performance.now();
    const given = request.headers.get("x-request-id");
    const requestId = given !== null && /^[\w.-]{1,64}$/.test(given) ? given : `${run}-${++count}`;
    // The route stands in for the URL, whose query may hold a signature.
    const note: Exchange["note"] = { request: requestId, method: request.method, route };
    let response: Response;
    try {
      response = await handle({ request, id, note });
    } catch (error) {
      const known = asConvertdError(error);
      Object.assign(note, { code: known?.code, err: known ? known.cause : error });
      response = errorResponse(error);
      // What is left of a refused upload is not worth reading.
      if (request.method === "PUT") response.headers.set("connection", "close");
    }
    const { status } = response;
    response.headers.set("x-request-id", requestId);
    metrics.requestAnswered(route, status);
    note.status = status;
    note.ms = Math.round(performance.now() - started);
    // Polls and downloads would drown the rest.
    const level =
      status === 500 ? "error" : status > 500 ? "warn" : status < 400 && request.method === "GET" ? "debug" : "info";
    log[level](note, "Request");
    return response;
  }

  app.onError(({ code, error, request, path }) =>
    answer(
      "unknown",
      () => {
        if (code !== "NOT_FOUND") throw error;
        throw new ConvertdError(
          "not_found",
          `There is no ${request.method} ${quoted(path)}. The API is described at /docs.`,
        );
      },
      request,
    ),
  );

  return {
    app,
    closing,
    pathsOf,
    add(method, path, handle) {
      for (const full of pathsOf(path)) {
        app.route(
          method,
          full,
          ({ request, params }) => answer(path, handle, request, (params as { id?: string } | undefined)?.id),
          {
            parse: "none",
            detail: HIDDEN,
          },
        );
      }
    },
    allowSlow: (request) => app.server?.timeout(request, 0),
    addressOf: (request) => app.server?.requestIP(request)?.address ?? "",
    baseUrl: (request) => publicUrl || addressUsed(request),
  };
}

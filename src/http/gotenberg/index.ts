import { randomUUID } from "node:crypto";
import { Elysia } from "elysia";
import { quoted } from "../../core/spelling";
import { SECOND_MS } from "../../core/units";
import { refundIfThrottled } from "../../service/access";
import { openIntake } from "../../service/intake";
import { removeTree } from "../../system/scratch";
import type { HttpContext } from "../endpoint";
import { explainError } from "../error-response";
import { type Listener, type ListenSettings, listenOn } from "../listen";
import { contextFor, logFieldsOf, requestLog } from "../request-log";
import { liftIdleTimeout } from "../wire/request";
import { admitRequest, identify } from "./caller";
import { errorResponse } from "./errors";
import { Refusal } from "./fields";
import { handleForm } from "./handle-form";
import type { Route } from "./route";
import { ROUTES } from "./routes";
import { type SystemSettings, systemRoutes } from "./system";

export type GotenbergSettings = ListenSettings &
  SystemSettings & {
    /** The config's `gotenberg.account`, or "". */
    account: string;
  };

export type GotenbergServer = Listener;

/** What all requests to one running port share. */
type Port = { context: HttpContext; account: string; closing: AbortSignal; underWay: Set<Promise<unknown>> };

type Incoming = { request: Request; trace: string; liftIdleTimeout(): void };

type Handler = { methods: string[]; answer(incoming: Incoming): Promise<Response> };

/** The time between cancelling the last jobs and breaking their connections, in which their clients get a 503. */
const LAST_WORD_SECONDS = 2;

/** The status that nginx and Gotenberg log for this. */
const CLIENT_HAS_GONE = 499;

function traceOf({ headers }: Request): string {
  const given = headers.get("gotenberg-trace") ?? "";
  return /^[ -~]{1,256}$/.test(given) ? given : randomUUID();
}

function track({ underWay }: Port, work: Promise<unknown>): void {
  const ended: Promise<unknown> = work.catch(() => undefined).then(() => underWay.delete(ended));
  underWay.add(ended);
}

async function answerForm(port: Port, route: Route, incoming: Incoming): Promise<Response> {
  const logFields = logFieldsOf(incoming.request);
  const identity = await identify(contextFor(port.context, incoming.request), incoming.request, port.account);
  const { context } = identity;
  logFields.account = identity.caller.account.name;
  await admitRequest(identity);
  using intake = openIntake(context, identity.caller, { converts: true, idempotencyKey: null });
  const caller = { ...identity.caller, hungUp: incoming.request.signal, intake };

  const folder = context.scratch.create("form");
  const later: Promise<unknown>[] = [];
  const continueWith = (work: Promise<unknown>): void => {
    later.push(
      work.catch((error) => context.log.error({ err: error, trace: incoming.trace }, "Work after an answer failed")),
    );
  };
  async function removeFolder(): Promise<void> {
    while (later.length > 0) await later.shift();
    await removeTree(folder);
  }
  const exchange = { context, caller, ...incoming, folder, logFields, closing: port.closing, continueWith };
  try {
    return await refundIfThrottled(context, caller, () => handleForm(exchange, route));
  } finally {
    if (later.length > 0) track(port, removeFolder());
    else await removeFolder();
  }
}

function handlers(port: Port, settings: SystemSettings): [string, Handler][] {
  const system = Object.entries(systemRoutes(port.context, settings)).map(([path, answer]): [string, Handler] => [
    path,
    { methods: ["GET", "HEAD"], answer: ({ request }) => answer(request) },
  ]);
  const forms = ROUTES.map((route): [string, Handler] => [
    route.path,
    { methods: ["POST"], answer: (incoming) => answerForm(port, route, incoming) },
  ]);
  return [...system, ...forms];
}

async function dispatch(handler: Handler | undefined, incoming: Incoming): Promise<Response> {
  const { method, url } = incoming.request;
  if (!handler) throw new Refusal(404, `There is no route ${quoted(URL.parse(url)?.pathname ?? url)}.`, "not_found");
  if (handler.methods.includes(method)) return handler.answer(incoming);
  const allowed = handler.methods.join(", ");
  const response = errorResponse(new Refusal(405, `This route takes only ${allowed}.`));
  response.headers.set("allow", allowed);
  return response;
}

/** Every answer carries the trace, and every error is plain text. */
async function respond(handler: Handler | undefined, incoming: Incoming): Promise<Response> {
  const { request, trace } = incoming;
  const logFields = Object.assign(logFieldsOf(request), { trace });
  const response = await dispatch(handler, incoming).catch((thrown) => {
    const error = explainError(thrown, request);
    Object.assign(logFields, { code: error.code, err: error.cause });
    // Nobody reads this answer, but the log and the metrics should not blame the server.
    return errorResponse(request.signal.aborted ? new Refusal(CLIENT_HAS_GONE, error.message) : error);
  });
  response.headers.set("gotenberg-trace", trace);
  return response;
}

export async function startGotenberg(context: HttpContext, settings: GotenbergSettings): Promise<GotenbergServer> {
  const closing = new AbortController();
  const port: Port = { context, account: settings.account, closing: closing.signal, underWay: new Set() };
  const app = new Elysia().use(requestLog(context.log, context.metrics, "", settings.trustedProxies));
  for (const [path, handler] of [...handlers(port, settings), ["/*", undefined] as const]) {
    app.all(
      path,
      async ({ request }) => {
        const response = respond(handler, {
          request,
          trace: traceOf(request),
          liftIdleTimeout: () => liftIdleTimeout(request),
        });
        // The server does not wait for a request whose client has gone, and its files are still to be deleted.
        track(port, response);
        return await response;
      },
      { parse: "none" },
    );
  }
  const listener = await listenOn(app, settings, "gotenberg.listen", context.log);

  async function stop(graceSeconds: number): Promise<void> {
    const timer = setTimeout(() => closing.abort(), graceSeconds * SECOND_MS);
    await listener.stop(graceSeconds + LAST_WORD_SECONDS);
    while (port.underWay.size > 0) await Promise.all(port.underWay);
    clearTimeout(timer);
  }
  let stopping: Promise<void> | undefined;
  return { url: listener.url, stop: (graceSeconds) => (stopping ??= stop(graceSeconds)) };
}

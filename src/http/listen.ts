import { type AnyElysia, Elysia } from "elysia";
import { ConvertdError, errnoOf, messageOf } from "../core/errors";
import { SECOND_MS } from "../core/units";

export type ListenSettings = {
  hostname: string;
  port: number;
  tls?: { cert: string; key: string };
  trustedProxies: string[];
  stallSeconds: number;
};

export type Listener = {
  url: string;
  /** Takes no new connection, and breaks those that are still open after the grace. */
  stop(graceSeconds: number): Promise<void>;
};

/**
 * For a route that Bun's own router does not match, Elysia takes the path from the first slash after a fixed offset
 * in the URL. The standard offset skips a short host name, and the other one falls inside "https://".
 */
export function pathFinding({ tls }: ListenSettings): { standardHostname: boolean } {
  return { standardHostname: tls !== undefined };
}

/**
 * A route lifts the idle timeout while it works. This sets it again for the answer, so that Bun drops a client that
 * stops reading. Whatever a slow client takes starts the wait afresh.
 */
export function stalledReaders({ stallSeconds }: ListenSettings): AnyElysia {
  return new Elysia()
    .onAfterHandle(({ request, server }) => void server?.timeout(request, stallSeconds))
    .onError(({ request, server }) => void server?.timeout(request, stallSeconds))
    .as("global");
}

/** `configKey` is the key that an error tells the operator to change. */
export function listenOn(app: AnyElysia, { hostname, port, tls }: ListenSettings, configKey: string): Listener {
  try {
    // Each route caps its own body. With reusePort, a second server would silently share the port.
    app.listen({ hostname, port, tls, reusePort: false, maxRequestBodySize: Number.MAX_SAFE_INTEGER, idleTimeout: 75 });
  } catch (error) {
    const why = errnoOf(error) === "EADDRINUSE" ? "it is in use, or is not this machine's" : messageOf(error);
    throw new ConvertdError("misconfigured", `Cannot listen on ${hostname}:${port}: ${why}. Change ${configKey}.`);
  }
  const { server } = app;
  if (!server) throw new Error("Elysia did not start a server.");
  return {
    url: server.url.origin,
    async stop(graceSeconds) {
      const timer = setTimeout(() => void server.stop(true), Math.max(1, graceSeconds) * SECOND_MS);
      await server.stop();
      clearTimeout(timer);
    },
  };
}

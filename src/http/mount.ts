import { metered, requireScope } from "../service/access";
import type { Caller } from "../service/context";
import { readJson, readQuery, validate } from "./body";
import type { Endpoint, HttpContext } from "./endpoint";
import type { Exchange, Router } from "./router";

/** One prefix of the API, with its own way of knowing the caller. */
export type Surface = {
  prefix: string;
  endpoints: Endpoint[];
  identify(request: Request): Promise<Caller>;
  /** Runs once the request has been counted, and before its body is read. */
  admit?(caller: Caller): void;
};

const NO_STORE = new Headers({ "cache-control": "no-store" });

export function mountSurface(router: Router, context: HttpContext, surface: Surface): void {
  async function answer(endpoint: Endpoint, { request, id, note }: Exchange): Promise<Response> {
    const caller = await surface.identify(request);
    note.account = caller.account.name;
    return metered(context, caller, async () => {
      surface.admit?.(caller);
      if (endpoint.scope) requireScope(caller, endpoint.scope);
      const body = endpoint.body && validate(endpoint.body, await readJson(request));
      // A scan of a large file outlasts the idle timeout.
      if (endpoint.body) router.allowSlow(request);
      const reply = await endpoint.handle({
        context,
        caller,
        operation: endpoint.operation,
        id,
        body,
        query: endpoint.query ? readQuery(endpoint.query, request.url) : {},
        idempotencyKey: endpoint.idempotent ? request.headers.get("idempotency-key") : null,
        baseUrl: router.baseUrl(request),
        request,
        note,
        signals: () => [request.signal, router.closing],
        allowSlow: () => router.allowSlow(request),
      });
      return reply instanceof Response ? reply : Response.json(reply, { status: endpoint.status, headers: NO_STORE });
    });
  }

  for (const endpoint of surface.endpoints)
    router.add(endpoint.method, surface.prefix + endpoint.path, (exchange) => answer(endpoint, exchange));
}

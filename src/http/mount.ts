import type { DocumentDecoration } from "elysia";
import { metered, requireScope } from "../service/access";
import type { Caller, Context } from "../service/context";
import { readJson, validate } from "./body";
import type { Endpoint } from "./endpoint";
import type { Exchange, Router } from "./router";

/** One prefix of the API, with its own way of knowing the caller. */
export type Surface = {
  prefix: string;
  endpoints: Endpoint[];
  identify(request: Request): Promise<Caller>;
  /** Runs once the request has been counted, and before its body is read. */
  admit?(caller: Caller): void;
  describe?(endpoint: Endpoint): DocumentDecoration;
};

const NO_STORE = new Headers({ "cache-control": "no-store" });

export function mountSurface(router: Router, context: Context, surface: Surface): void {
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
        id,
        body,
        baseUrl: router.baseUrl(request),
        request,
        note,
      });
      return reply instanceof Response ? reply : Response.json(reply, { status: endpoint.status, headers: NO_STORE });
    });
  }

  for (const endpoint of surface.endpoints) {
    router.add(
      endpoint.method,
      surface.prefix + endpoint.path,
      (exchange) => answer(endpoint, exchange),
      surface.describe?.(endpoint),
    );
  }
}

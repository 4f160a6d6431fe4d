import { ConvertdError } from "../core/errors";
import type { Metrics } from "../core/metrics";
import { hashToken } from "../service/keys";
import type { Router } from "./router";

export type MetricsAccess = { token: string; public: boolean };

export function mountMetrics(router: Router, metrics: Metrics, access: MetricsAccess): void {
  if (!access.token && !access.public) return;
  // Comparing hashes tells a guesser nothing by its timing.
  const expected = hashToken(`Bearer ${access.token}`);
  router.add("GET", "/metrics", async ({ request }) => {
    if (!access.public && hashToken(request.headers.get("authorization") ?? "") !== expected) {
      throw new ConvertdError("unauthorized", "Send the config's metrics.token as a bearer token.");
    }
    return new Response(await metrics.report(), {
      headers: { "content-type": "text/plain; version=0.0.4; charset=utf-8" },
    });
  });
}

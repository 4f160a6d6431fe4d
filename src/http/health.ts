import { SECOND_MS } from "../core/units";
import type { Context } from "../service/context";
import type { Router } from "./router";

type Checks = Record<string, "ok" | "unavailable">;

async function runChecks({ store, storage, scanner }: Context): Promise<Checks> {
  const pending = { database: store.check(), storage: storage.check(), scanner: scanner.signatures() };
  const results = await Promise.allSettled(Object.values(pending));
  return Object.fromEntries(
    Object.keys(pending).map((name, index) => [name, results[index]?.status === "fulfilled" ? "ok" : "unavailable"]),
  );
}

export function mountHealth(router: Router, context: Context, leaving: AbortSignal): void {
  // Anyone may ask, so callers share one round of checks, and learn nothing but each one's name.
  let round: Promise<Checks> | undefined;
  router.add("GET", "/healthz", () => Response.json({ status: "ok" }));
  router.add("GET", "/readyz", async () => {
    round ??= runChecks(context).finally(() => {
      setTimeout(() => {
        round = undefined;
      }, SECOND_MS / 10);
    });
    const checks = await round;
    const ready = !leaving.aborted && Object.values(checks).every((result) => result === "ok");
    return Response.json({ status: ready ? "ready" : "not_ready", checks }, { status: ready ? 200 : 503 });
  });
}

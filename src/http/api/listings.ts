import type { Catalog } from "../../catalog/catalog";
import { isPaid } from "../../core/tiers";
import type { Call } from "../endpoint";

type Kept = { fingerprint: string; json: Blob };

/**
 * Makes the handler of a list that depends only on the installed engines and the caller's tier.
 * The list of formats is over a megabyte, and writing it for each request would hold up all the others.
 */
export function listing(view: (catalog: Catalog, paid: boolean) => object): (call: Call) => Promise<Response> {
  const keptByTier = new Map<boolean, Kept>();
  return async ({ context: { catalog }, caller }) => {
    const paid = isPaid(caller.account.tier);
    const fingerprint = catalog.fingerprint();
    let kept = keptByTier.get(paid);
    if (kept?.fingerprint !== fingerprint) {
      kept = { fingerprint, json: new Blob([JSON.stringify(view(catalog, paid))]) };
      keptByTier.set(paid, kept);
    }
    return new Response(kept.json, { headers: { "content-type": "application/json", "cache-control": "no-store" } });
  };
}

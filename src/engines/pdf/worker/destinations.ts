import type { Objects, Value } from "./objects";

/** By their names as the objects spell them. Old files list them in the catalog, and newer ones in a tree. */
export function namedDestinations({
  catalog,
  dict,
  list,
  resolve,
}: Objects): Map<Value | undefined, Value | undefined> {
  const named = new Map<Value | undefined, Value | undefined>(Object.entries(dict(catalog["/Dests"]) ?? {}));
  const nodes = new Set([dict(dict(catalog["/Names"])?.["/Dests"])]);
  for (const node of nodes) {
    for (const kid of list(node?.["/Kids"])) nodes.add(dict(kid));
    const pairs = list(node?.["/Names"]);
    for (let at = 0; at + 1 < pairs.length; at += 2) named.set(resolve(pairs[at]), pairs[at + 1]);
  }
  return named;
}

import type { Dict, Objects, Value } from "./objects";

/** A page's own entry or, without one, that of the nearest node above it. */
export function inherited(objects: Objects, page: Dict, key: string): Value | undefined {
  const visited = new Set<Dict>();
  for (let node: Dict | undefined = page; node && !visited.has(node); node = objects.dict(node["/Parent"])) {
    if (node[key] !== undefined && node[key] !== null) return node[key];
    visited.add(node);
  }
  return undefined;
}

import { type Dict, isReference, type Objects, type Value } from "./objects";

/** Visits every dictionary and list that will be written. What a visit unlinks is not followed. */
export function eachLinked(objects: Objects, visit: (holder: Dict | Value[]) => void): Set<string> {
  const linked = new Set<string>();
  const pending: (Value | undefined)[] = [objects.trailer];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "object" && value !== null) {
      visit(value);
      for (const item of Object.values(value)) pending.push(item);
    } else if (isReference(value) && !linked.has(value)) {
      linked.add(value);
      pending.push(objects.resolve(value));
    }
  }
  return linked;
}

/** Every object that is still linked to, which is all that qpdf will write. */
export const linkedObjects = (objects: Objects): Set<string> => eachLinked(objects, () => {});

// A job of many files has one slot. While others of its family stand empty, it uses them for further files.

import type { Plan } from "../catalog/plan";
import type { Family } from "../core/families";
import type { Engines } from "./context";

/** These engines keep about one core busy with a file, and another copy of them starts quickly. */
const FAMILIES_THAT_SPREAD: readonly Family[] = ["image", "audio"];
/** Fewer files are often done before another worker has started. */
const LEAST_FILES = 8;

/** Says whether a step with these plans, one for each file, may start a further file beside those that it is running. */
export function roomFor(engines: Engines, plans: readonly Plan[]): (running: number) => boolean {
  const families = new Set(plans.flat().map(({ operation }) => operation.family));
  const [family] = families;
  if (!family || families.size > 1 || !FAMILIES_THAT_SPREAD.includes(family) || plans.length < LEAST_FILES) {
    return () => false;
  }
  const { slots } = engines.slots(family);
  return (running) => Math.max(running, engines.running(family)) < slots;
}

/**
 * Maps a list and keeps its order. One call is always under way, and more whenever `hasRoom` allows. After a failure no
 * further call starts. Once the rest have ended, that of the earliest item is thrown, as if they had run in turn.
 */
export async function mapSideBySide<Item, Result>(
  items: readonly Item[],
  hasRoom: (running: number) => boolean,
  map: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures = new Map<number, unknown>();
  const running = new Set<Promise<void>>();

  async function run(item: Item, index: number): Promise<void> {
    try {
      results[index] = await map(item, index);
    } catch (error) {
      failures.set(index, error);
    }
  }

  for (const [index, item] of items.entries()) {
    while (running.size > 0 && !hasRoom(running.size)) await Promise.race(running);
    if (failures.size > 0) break;
    const call = run(item, index).finally(() => running.delete(call));
    running.add(call);
  }
  await Promise.all(running);
  if (failures.size > 0) throw failures.get(Math.min(...failures.keys()));
  return results;
}

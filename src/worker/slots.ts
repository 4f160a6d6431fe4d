import type { Family } from "../core/families";
import type { Machine } from "../system/machine";

/** What an ordinary job keeps busy. An engine that spreads over cores by itself needs fewer slots. */
const USE_OF_ONE_JOB: Record<Family, { cores: number; memoryMb: number; quickMemoryMb: number }> = {
  // A small image spends a third of its time between the server and its worker, which another job can use.
  image: { cores: 2 / 3, memoryMb: 300, quickMemoryMb: 150 },
  audio: { cores: 1, memoryMb: 100, quickMemoryMb: 50 },
  video: { cores: 4, memoryMb: 1000, quickMemoryMb: 200 },
  document: { cores: 1, memoryMb: 600, quickMemoryMb: 400 },
  archive: { cores: 2, memoryMb: 400, quickMemoryMb: 100 },
};

/** An account may take one, so with two there is always one for another. */
const USUAL_QUICK_SLOTS = 2;

/** `slots` take any job. `quickSlots` are further ones, for quick jobs that would otherwise wait. */
export type Slots = { slots: number; quickSlots: number };

/** One family may fill every core, and half of the memory with its quick slots included. */
function derivedSlots(family: Family, machine: Machine): Slots {
  const { cores, memoryMb, quickMemoryMb } = USE_OF_ONE_JOB[family];
  const allowedMb = machine.memoryMb / 2;
  const slots = Math.max(1, Math.floor(Math.min(machine.cores / cores, (allowedMb - quickMemoryMb) / memoryMb)));
  const fitting = Math.floor((allowedMb - slots * memoryMb) / quickMemoryMb);
  // On a small machine one slot takes the half by itself, and a quick job may use a quarter more.
  const least = memoryMb + quickMemoryMb <= machine.memoryMb * 0.75 ? 1 : 0;
  return { slots, quickSlots: Math.max(least, Math.min(USUAL_QUICK_SLOTS, fitting)) };
}

/** An operator who sets `slots` has said how many jobs may run at once, so only `quick_slots` adds to that. */
export function slotsOf(family: Family, machine: Machine, config: { slots: number; quick_slots: number }): Slots {
  if (config.slots > 0) return { slots: config.slots, quickSlots: config.quick_slots };
  const derived = derivedSlots(family, machine);
  return { ...derived, quickSlots: config.quick_slots || derived.quickSlots };
}

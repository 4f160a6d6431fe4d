import type { Family } from "../core/families";
import type { Machine } from "../system/machine";

/** What an ordinary job keeps busy. An engine that spreads over cores by itself needs fewer slots. */
const USE_OF_ONE_JOB: Record<Family, { cores: number; memoryMb: number }> = {
  // A small image spends a third of its time between the server and its worker, which another job can use.
  image: { cores: 2 / 3, memoryMb: 300 },
  audio: { cores: 1, memoryMb: 100 },
  video: { cores: 4, memoryMb: 1000 },
  document: { cores: 1, memoryMb: 600 },
  archive: { cores: 2, memoryMb: 400 },
};

/** One family may fill every core, and half of the memory. */
export function defaultSlots(family: Family, machine: Machine): number {
  const { cores, memoryMb } = USE_OF_ONE_JOB[family];
  return Math.max(1, Math.floor(Math.min(machine.cores / cores, machine.memoryMb / 2 / memoryMb)));
}

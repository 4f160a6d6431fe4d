import { readdirSync, readFileSync } from "node:fs";

export type TreeMember = { pid: number; threads: number[] };

function childrenOf(pid: number, thread: number): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1").split(" ").filter(Boolean).map(Number);
  } catch {
    // The thread has ended.
    return [];
  }
}

/** A process and its descendants, parents first. It is empty for a process that has ended. */
export function processTree(pid: number): TreeMember[] {
  try {
    const threads = readdirSync(`/proc/${pid}/task`).map(Number);
    const children = threads.flatMap((thread) => childrenOf(pid, thread));
    return [{ pid, threads }, ...children.flatMap(processTree)];
  } catch {
    return [];
  }
}

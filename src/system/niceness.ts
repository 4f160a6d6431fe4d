import { readFileSync, writeFileSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { processTree } from "./process-tree";

// Linux shares the processor in one of two ways, and a process cannot always tell which, so both values are set.
// Outside a cgroup with a CPU weight, most kernels share it between sessions ("autogroups"), and each engine is a
// session. Otherwise they share it between threads.

const NICEST = 19;

/** How far behind the server a program runs. Each step leaves it a fifth less weight. */
export type Niceness = { threads: number; session: number };

/**
 * "later": without privileges, the whole machine may change only one session every 100 ms.
 * "refused": without privileges or RLIMIT_NICE, a thread can be moved back but never forward.
 */
export type Outcome = "done" | "later" | "refused";

function setThread(thread: number, nice: number): Outcome {
  try {
    if (getPriority(thread) !== nice) setPriority(thread, nice);
  } catch (error) {
    const { info } = error as { info?: { code?: string } };
    if (info?.code !== "ESRCH") return "refused";
  }
  return "done";
}

function setSession(pid: number, nice: number): Outcome {
  const path = `/proc/${pid}/autogroup`;
  try {
    if (!readFileSync(path, "latin1").endsWith(` nice ${nice}\n`)) writeFileSync(path, `${nice}`);
  } catch (error) {
    // Any other error means that the process has ended, or that this kernel has no such groups.
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return "later";
  }
  return "done";
}

/** Applies to every thread of a program and of its descendants. Those that they start later inherit it. */
export function setThreadNiceness(pid: number, { threads }: Niceness): Outcome {
  const nice = Math.min(getPriority() + threads, NICEST);
  const outcomes = processTree(pid).flatMap((member) => member.threads.map((thread) => setThread(thread, nice)));
  return outcomes.includes("refused") ? "refused" : "done";
}

/** Applies to a program's session, and to any that its descendants have opened. */
export function setSessionNiceness(pid: number, { session }: Niceness): Outcome {
  return processTree(pid).some((member) => setSession(member.pid, session) === "later") ? "later" : "done";
}

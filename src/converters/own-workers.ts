import type { Task } from "../catalog/task";
import type { Warning } from "../core/records";
import { ownProgram } from "../system/platform";
import type { Launch } from "../system/sandbox";
import { createWarmPool, type WarmPool } from "../system/warm-pool";
import type { ConverterContext, WarmSettings } from "./context";

export type WorkerEvent = { progress: number } | { warning: Warning };

export function relayTo(task: Pick<Task, "progress" | "warn">): (event: WorkerEvent) => void {
  return (event) =>
    "progress" in event ? task.progress(event.progress) : task.warn(event.warning.code, event.warning.message);
}

/** Warm copies of this executable, each started as `KIND-worker`. */
export function ownWorkers(
  kind: "image" | "document",
  context: ConverterContext,
  settings: WarmSettings,
  extra: Pick<Launch, "read" | "env">,
): WarmPool {
  const { command, read } = ownProgram();
  return createWarmPool({
    name: `The ${kind} engine`,
    launcher: context.launcher,
    scratch: context.scratch,
    jobsPerWorker: settings.jobs_per_worker,
    idleSeconds: settings.idle_seconds,
    launch: ({ home }) => ({
      command: [...command, `${kind}-worker`],
      read: [...read, ...(extra.read ?? [])],
      // Unpacked libraries, the font cache and libvips's spill files then go when the worker does.
      // Without the arena limit, glibc keeps what each of libvips's threads has freed.
      env: { HOME: home, TMPDIR: home, MALLOC_ARENA_MAX: "2", ...extra.env },
    }),
  });
}

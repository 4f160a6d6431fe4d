import { linkSync, lstatSync, mkdirSync, readdirSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { ConvertdError, ERROR_STATUS, type ErrorCode } from "../core/errors";
import { lines } from "./lines";
import type { ProgramPriority } from "./priority";
import { abnormalExit } from "./run";
import type { Launch, Launcher } from "./sandbox";
import { producedSize, removeTree, type Scratch } from "./scratch";

export type WorkerFolders = {
  /** Read-only to the worker, and emptied after each job. */
  inbox: string;
  /** Writable, and emptied after each job. */
  outbox: string;
  /** Writable, and kept for the worker's life. */
  home: string;
};

export type WorkerSpec = {
  /** What error messages call it. */
  name: string;
  launcher: Launcher;
  scratch: Scratch;
  /** Prepares `home` if need be, and says what to start. The three folders are mounted already. */
  launch(folders: WorkerFolders): Launch;
};

/** `cause` is for the server's log, such as what a program wrote to standard error. */
export type WorkerError = { code: string; message: string; cause?: string; stage?: number };

/** A worker reads one JSON request a line, and answers with any number of events and then a result or an error. */
export type WorkerMessage = { event: unknown } | { result: unknown } | { error: WorkerError };

export type WarmWorker = WorkerFolders & {
  /** Links a file of the scratch area into the inbox, and returns the path at which the worker sees it. */
  give(path: string, name: string): string;
  /** Moves a file that the worker wrote into its outbox. */
  take(name: string, destination: string): void;
  /** Moves a folder of plain files out of its outbox. `destination` must not exist. */
  takeFolder(name: string, destination: string): void;
  call<Result, Event = never>(request: unknown, onEvent?: (event: Event) => void): Promise<Result>;
};

export type OwnedWorker = WarmWorker & {
  priority: ProgramPriority;
  isAlive(): boolean;
  exited: Promise<unknown>;
  wipe(): Promise<void>;
  stop(): Promise<void>;
};

function parseMessage(line: string): WorkerMessage | undefined {
  try {
    const message: unknown = JSON.parse(line);
    return typeof message === "object" && message !== null ? (message as WorkerMessage) : undefined;
  } catch {
    // A library inside the worker printed something of its own.
    return undefined;
  }
}

/** Removing one of a file's several names frees no blocks, and costs less than a trip to the thread pool. */
function removeIfLinked(path: string): void {
  const stats = lstatSync(path);
  if (stats.isFile() && stats.nlink > 1) unlinkSync(path);
}

export function startWorker(spec: WorkerSpec): OwnedWorker {
  const root = spec.scratch.create("worker");
  const folders = { inbox: join(root, "in"), outbox: join(root, "out"), home: join(root, "home") };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  const launch = spec.launch(folders);
  const child = spec.launcher.start({
    cwd: folders.home,
    ...launch,
    read: [...(launch.read ?? []), folders.inbox],
    write: [...(launch.write ?? []), folders.outbox, folders.home],
    stdin: "pipe",
  });
  const replies = lines(child.stdout);
  let alive = true;
  void child.exited.then(() => {
    alive = false;
  });

  async function send(request: unknown): Promise<void> {
    try {
      child.stdin?.write(`${JSON.stringify(request)}\n`);
      await child.stdin?.flush();
    } catch {
      // The worker has died. `call` reports why, from its exit.
    }
  }

  return {
    ...folders,
    priority: child.priority,
    isAlive: () => alive,
    exited: child.exited,

    give(path, name) {
      const inside = join(folders.inbox, name);
      linkSync(path, inside);
      return inside;
    },

    take(name, destination) {
      renameSync(join(folders.outbox, name), destination);
      producedSize(destination);
    },

    takeFolder(name, destination) {
      renameSync(join(folders.outbox, name), destination);
      // Outside the sandbox, a link could lead anywhere.
      const isPlain =
        lstatSync(destination).isDirectory() &&
        readdirSync(destination, { withFileTypes: true }).every((entry) => entry.isFile());
      if (!isPlain) throw new ConvertdError("engine_failed", "The engine wrote something other than plain files.");
    },

    async call<Result, Event>(request: unknown, onEvent?: (event: Event) => void): Promise<Result> {
      await send(request);
      for (let reply = await replies.next(); !reply.done; reply = await replies.next()) {
        const message = parseMessage(reply.value);
        if (!message) continue;
        if ("event" in message) onEvent?.(message.event as Event);
        else if ("result" in message) return message.result as Result;
        else if ("error" in message) {
          const { code, message: text, cause, stage } = message.error;
          throw new ConvertdError(Object.hasOwn(ERROR_STATUS, code) ? (code as ErrorCode) : "engine_failed", text, {
            cause,
            stage,
          });
        }
      }
      const exit = await child.exited;
      throw (
        abnormalExit(spec.name, exit, spec.launcher) ??
        new ConvertdError("engine_failed", `${spec.name} stopped unexpectedly.`, { cause: exit.stderr })
      );
    },

    async wipe() {
      for (const name of readdirSync(folders.inbox)) removeIfLinked(join(folders.inbox, name));
      for (const folder of [folders.inbox, folders.outbox]) {
        await Promise.all(readdirSync(folder).map((name) => removeTree(join(folder, name))));
      }
    },

    async stop() {
      alive = false;
      child.kill();
      await child.exited;
      await removeTree(root);
    },
  };
}

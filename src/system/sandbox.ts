import { existsSync, lstatSync, readlinkSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { ConvertdError } from "../core/errors";
import { MB } from "../core/units";
import { ENGINE_ENV, findProgram, SYSTEM_FOLDERS } from "./platform";
import { type Child, type ProcessSpec, startProcess } from "./process";

const TMP_MB = 512;
const NICE = 15;

export type Launch = {
  /** The program is a name to look up, or a path that `read` or the system's folders cover. */
  command: readonly string[];
  /** Files and folders that the program sees, at their own paths, beside the system's. */
  read?: readonly string[];
  write?: readonly string[];
  cwd?: string;
  env?: Record<string, string>;
  stdin?: ProcessSpec["stdin"];
  /** Replaces the family's limit, for a worker whose working files may be larger than any result. */
  fileSizeMb?: number;
};

export type Sandbox = {
  /** Why engines run without bubblewrap, or null when they run inside it. */
  weakness: string | null;
  start(launch: Launch, limits: ResourceLimits): Child;
};

export type ResourceLimits = { memoryMb: number; fileSizeMb: number };

/** A sandbox with one family's limits applied. */
export type Launcher = { limits: ResourceLimits; start(launch: Launch): Child };

export function limitedTo(sandbox: Sandbox, limits: ResourceLimits): Launcher {
  return { limits, start: (launch) => sandbox.start(launch, limits) };
}

const contains = (folder: string, path: string): boolean => path.startsWith(`${folder}/`);

function systemMounts(): string[] {
  return SYSTEM_FOLDERS.filter((path) => existsSync(path)).flatMap((path) =>
    lstatSync(path).isSymbolicLink() && !contains("/etc", path)
      ? ["--symlink", readlinkSync(path), path]
      : ["--ro-bind", path, path],
  );
}

/** Mounts are ordered from outer to inner, so a job's folder shows inside a data directory that is itself blanked out. */
function jobMounts(launch: Launch, hidden: readonly string[]): string[] {
  const { read = [], write = [] } = launch;
  const visible = [...SYSTEM_FOLDERS, ...read];
  const mask = (path: string): string[] =>
    statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  return [
    ...hidden.filter((path) => visible.some((folder) => contains(folder, path)) && existsSync(path)).map(mask),
    ...write.map((path) => ["--bind", path, path]),
    ...read.map((path) => ["--ro-bind", path, path]),
  ]
    .sort((a, b) => (a.at(-1)?.length ?? 0) - (b.at(-1)?.length ?? 0))
    .flat();
}

function ifInstalled(name: string, ...args: string[]): string[] {
  const program = findProgram(name);
  return program ? [program, ...args] : [];
}

/** Some kernels share the processor between sessions first. There, `nice` has no effect unless the session has it too. */
function lowerSessionPriority(pid: number): void {
  try {
    writeFileSync(`/proc/${pid}/autogroup`, `${NICE}`);
  } catch {
    // The kernel has no such groups, or limits how often this is done.
  }
}

function createSandbox(weakness: string | null, wrap: (launch: Launch) => string[]): Sandbox {
  const prlimit = ifInstalled("prlimit", "--core=0");
  // Engines yield the processor to the server, and the kernel ends them first when memory runs out.
  const lowPriority = [...ifInstalled("nice", "-n", `${NICE}`), ...ifInstalled("choom", "-n", "800", "--")];
  return {
    weakness,
    start(launch, { memoryMb, fileSizeMb }) {
      const [name = "", ...args] = launch.command;
      const program = name.includes("/") ? name : findProgram(name);
      if (!program) throw new ConvertdError("engine_failed", `${name} is not installed.`);
      const onSystem = SYSTEM_FOLDERS.some((folder) => contains(folder, program));
      const read = onSystem ? launch.read : [...(launch.read ?? []), program];
      const limit = prlimit.length > 0 ? [...prlimit, `--fsize=${(launch.fileSizeMb ?? fileSizeMb) * MB}`, "--"] : [];
      const child = startProcess({
        command: [...limit, ...lowPriority, ...wrap({ ...launch, read }), program, ...args],
        env: { ...ENGINE_ENV, ...launch.env },
        cwd: launch.cwd,
        stdin: launch.stdin,
        memoryMb,
      });
      lowerSessionPriority(child.pid);
      return child;
    },
  };
}

function bubblewrap(program: string, hidden: readonly string[]): Sandbox {
  // No --new-session: startProcess has already left the terminal behind, and a second session would lose its priority.
  const isolation = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];
  const devices = ["--proc", "/proc", "--dev", "/dev", "--size", `${TMP_MB * MB}`, "--tmpfs", "/tmp"];
  const fixed = [program, ...isolation, ...devices, ...systemMounts()];
  return createSandbox(null, (launch) => [
    ...fixed,
    ...jobMounts(launch, hidden),
    ...["--remount-ro", "/", "--chdir", launch.cwd ?? "/tmp", "--"],
  ]);
}

function withoutBubblewrap(weakness: string): Sandbox {
  const dieWithParent = ifInstalled("setpriv", "--pdeathsig", "KILL", "--");
  return createSandbox(weakness, () => dieWithParent);
}

/** `hidden` names what no engine may see even if it lies inside a system folder: the data directory and the config. */
export async function openSandbox(mode: "auto" | "required" | "off", hidden: readonly string[]): Promise<Sandbox> {
  if (mode === "off") return withoutBubblewrap('the config says sandbox = "off"');
  const program = findProgram("bwrap");
  let weakness = "bubblewrap is not installed (package bubblewrap)";
  if (program) {
    const realPaths = hidden.map((path) => (existsSync(path) ? realpathSync(path) : path));
    const sandbox = bubblewrap(program, [...new Set([...hidden, ...realPaths])]);
    const trial = await sandbox.start({ command: ["true"] }, { memoryMb: 64, fileSizeMb: 1 }).exited;
    if (trial.code === 0) return sandbox;
    weakness = `bubblewrap cannot run here: ${trial.stderr.trim()}`;
  }
  if (mode === "auto") return withoutBubblewrap(weakness);
  throw new ConvertdError("misconfigured", `The config says sandbox = "required", but ${weakness}.`);
}

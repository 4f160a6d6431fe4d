import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { ConvertdError } from "../core/errors";
import { MB } from "../core/units";
import { findOutsidePrograms } from "./outside-programs";
import { ENGINE_ENV, findProgram, isInSystemFolder, programSearchPath, SYSTEM_FOLDERS } from "./platform";
import { type ProgramPriority, prioritize } from "./priority";
import { type Child, type ProcessSpec, startProcess } from "./process";

const TMP_MB = 512;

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

export type EngineChild = Child & { priority: ProgramPriority };

export type Sandbox = {
  /** Why engines run without bubblewrap, or null when they run inside it. */
  weakness: string | null;
  start(launch: Launch, limits: ResourceLimits): EngineChild;
};

export type ResourceLimits = { memoryMb: number; fileSizeMb: number };

/** A sandbox with one family's limits applied. */
export type Launcher = { limits: ResourceLimits; start(launch: Launch): EngineChild };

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

type Confinement = {
  searchPath: string;
  /** The command line that runs `program`, up to its arguments. */
  wrap(program: string, launch: Launch): string[];
};

function createSandbox(weakness: string | null, { searchPath, wrap }: Confinement): Sandbox {
  const prlimit = ifInstalled("prlimit", "--core=0");
  // The kernel ends engines before the server when memory runs out.
  const expendable = ifInstalled("choom", "-n", "800", "--");
  return {
    weakness,
    start(launch, { memoryMb, fileSizeMb }) {
      const [name = "", ...args] = launch.command;
      const program = name.includes("/") ? name : findProgram(name);
      if (!program) throw new ConvertdError("engine_failed", `${name} is not installed.`);
      const limit = prlimit.length > 0 ? [...prlimit, `--fsize=${(launch.fileSizeMb ?? fileSizeMb) * MB}`, "--"] : [];
      const child = startProcess({
        command: [...limit, ...expendable, ...wrap(program, launch), ...args],
        env: { ...ENGINE_ENV, PATH: searchPath, ...launch.env },
        cwd: launch.cwd,
        stdin: launch.stdin,
        memoryMb,
      });
      return { ...child, priority: prioritize(child) };
    },
  };
}

function bubblewrap(bwrap: string, hidden: readonly string[], tmpOptions: string[]): Sandbox {
  // No --new-session: startProcess has already left the terminal behind, and its lifeline reaches only one group.
  const isolation = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];
  const devices = ["--proc", "/proc", "--dev", "/dev", ...tmpOptions, "--tmpfs", "/tmp"];
  const outside = findOutsidePrograms();
  const libraries = outside.read.filter((path) => !hidden.includes(path));
  const links = outside.links.flatMap(({ path, target }) => ["--symlink", target, path]);
  const fixed = [bwrap, ...isolation, ...devices, ...systemMounts(), ...links];
  return createSandbox(null, {
    searchPath: outside.searchPath,
    wrap(program, launch) {
      const linked = outside.pathOf(launch.command[0] ?? "");
      const ownFile = linked || isInSystemFolder(program) ? [] : [program];
      const read = [...(launch.read ?? []), ...libraries, ...ownFile];
      const start = ["--remount-ro", "/", "--chdir", launch.cwd ?? "/tmp", "--", linked ?? program];
      return [...fixed, ...jobMounts({ ...launch, read }, hidden), ...start];
    },
  });
}

/** Gives the sandbox, or what bubblewrap said when it failed. */
async function tryBubblewrap(bwrap: string, hidden: readonly string[]): Promise<Sandbox | string> {
  let complaint = "";
  // An old bubblewrap has no --size. The kernel's own limit on /tmp then applies.
  for (const tmpOptions of [["--size", `${TMP_MB * MB}`], []]) {
    const sandbox = bubblewrap(bwrap, hidden, tmpOptions);
    const trial = await sandbox.start({ command: ["true"] }, { memoryMb: 64, fileSizeMb: 1 }).exited;
    if (trial.code === 0) return sandbox;
    complaint = trial.stderr.trim();
    if (!complaint.includes("--size")) break;
  }
  return complaint;
}

function withoutBubblewrap(weakness: string): Sandbox {
  return createSandbox(weakness, { searchPath: programSearchPath(), wrap: (program) => [program] });
}

/** `hidden` names what no engine may see even if it lies inside a system folder: the data directory and the config. */
export async function openSandbox(mode: "auto" | "required" | "off", hidden: readonly string[]): Promise<Sandbox> {
  if (mode === "off") return withoutBubblewrap('the config says sandbox = "off"');
  const program = findProgram("bwrap");
  let weakness = "bubblewrap is not installed (package bubblewrap)";
  if (program) {
    const realPaths = hidden.map((path) => (existsSync(path) ? realpathSync(path) : path));
    const outcome = await tryBubblewrap(program, [...new Set([...hidden, ...realPaths])]);
    if (typeof outcome !== "string") return outcome;
    weakness = `bubblewrap cannot run here: ${outcome}`;
  }
  if (mode === "auto") return withoutBubblewrap(weakness);
  throw new ConvertdError("misconfigured", `The config says sandbox = "required", but ${weakness}.`);
}

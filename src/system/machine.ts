import { readFileSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { MB } from "../core/units";

export type Machine = { cores: number; memoryMb: number };

function readText(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** The folders of a controller's cgroup and of its ancestors, any of which may set the limit. */
function cgroupFolders(root: string, controller: string): string[] {
  const folders: string[] = [];
  for (const line of readText(join(root, "proc/self/cgroup"))?.split("\n") ?? []) {
    const [, controllers, group] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    if (controllers === undefined || group === undefined) continue;
    if (controllers !== "" && !controllers.split(",").includes(controller)) continue;
    for (let folder = group; ; folder = dirname(folder)) {
      folders.push(join(root, "sys/fs/cgroup", controllers, folder));
      if (folder === "/") break;
    }
  }
  return folders;
}

function coreLimit(folder: string): number {
  const version1 = ["cpu.cfs_quota_us", "cpu.cfs_period_us"].map((name) => readText(join(folder, name)));
  const [quota, period] = readText(join(folder, "cpu.max"))?.split(" ") ?? version1;
  return Number(quota) / Number(period);
}

function memoryLimit(folder: string): number {
  return Number(readText(join(folder, "memory.max")) ?? readText(join(folder, "memory.limit_in_bytes")));
}

/** The cores and memory that this process may really use, cgroup limits included. */
export function measureMachine(root = "/"): Machine {
  const least = (limits: number[]): number => Math.min(...limits.filter((limit) => limit > 0));
  const cores = least([availableParallelism(), ...cgroupFolders(root, "cpu").map(coreLimit)]);
  const memory = least([totalmem(), ...cgroupFolders(root, "memory").map(memoryLimit)]);
  return { cores: Math.ceil(cores), memoryMb: Math.floor(memory / MB) };
}

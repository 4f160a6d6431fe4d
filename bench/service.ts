import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, createClient } from "./client";

const BINARY = join(import.meta.dir, "../dist/convertd");

export type Service = AsyncDisposable & { client: Client; residentMb(): number; peakMb(): number };

async function until<Value>(read: () => Value | undefined | false, what: string): Promise<Value> {
  for (let tries = 0; tries < 3000; tries++) {
    const value = read();
    if (value) return value;
    await Bun.sleep(10);
  }
  throw new Error(`${what} did not start.`);
}

function memoryMb(pid: number, field: "VmRSS" | "VmHWM"): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** The built executable with its defaults: disk storage, durable commits, and the sandbox, here required. */
export async function startService(parent: string, clamdSocket?: string): Promise<Service> {
  const folder = mkdtempSync(join(parent, "service-"));
  const config = join(folder, "convertd.toml");
  const log = join(folder, "log");
  const antivirus = clamdSocket ? `address = "${clamdSocket}"` : 'mode = "off"';
  writeFileSync(config, `sandbox = "required"\n[server]\nlisten = "127.0.0.1:0"\n[antivirus]\n${antivirus}\n`);
  writeFileSync(log, "");
  const child = Bun.spawn([BINARY, "serve", "--config", config], { stderr: Bun.file(log) });
  const url = await until(() => /"url":"([^"]+)"/.exec(readFileSync(log, "utf8"))?.[1], "convertd");
  return {
    client: createClient(url, readFileSync(join(folder, "data/initial-key"), "utf8").trim()),
    residentMb: () => memoryMb(child.pid, "VmRSS"),
    peakMb: () => memoryMb(child.pid, "VmHWM"),
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
    },
  };
}

/** A real clamd with one signature. The official ones cannot be assumed, and cost more for each byte. */
export async function startClamd(parent: string): Promise<AsyncDisposable & { socket: string }> {
  const folder = mkdtempSync(join(parent, "clamd-"));
  const socket = join(folder, "socket");
  const config = join(folder, "conf");
  const database = join(folder, "db");
  mkdirSync(database);
  writeFileSync(join(database, "one.ndb"), `Bench.Marker:0:*:${Buffer.from("convertd-bench-marker").toHex()}\n`);
  const limits = ["StreamMaxLength", "MaxFileSize", "MaxScanSize"].map((name) => `${name} 2047M\n`).join("");
  writeFileSync(
    config,
    `Foreground yes\nAlertExceedsMax yes\nLocalSocket ${socket}\nDatabaseDirectory ${database}\n${limits}`,
  );
  const child = Bun.spawn(["clamd", "-c", config], {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdout: "ignore",
    stderr: "ignore",
  });
  await until(() => existsSync(socket), "clamd");
  return { socket, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() as Promise<void> };
}

import { dirname, join } from "node:path";
import type { HostAndPort } from "../config/addresses";
import { ConvertdError } from "../core/errors";
import type { Log } from "../core/log";
import { SECOND_MS } from "../core/units";
import { lines } from "../system/lines";
import { ENGINE_ENV, findProgram } from "../system/platform";
import { startProcess } from "../system/process";
import { formatAddress } from "./minio-address";

const STOP_MS = 5 * SECOND_MS;
const LINE_KEPT = 2000;
const LOCK_HELD = 75;

export type MinioLaunch = { binary: string; folder: string; address: HostAndPort; user: string; password: string };

export type MinioProcess = {
  /** Resolves to how it ended, with the last problem that it reported. */
  ended: Promise<string>;
  stop(): Promise<void>;
};

export function findMinio(configured: string): string {
  const found = configured
    ? Bun.which(configured)
    : (Bun.which(join(dirname(process.execPath), "minio")) ?? findProgram("minio"));
  if (found) return found;
  const message = configured
    ? `storage.minio.binary names ${configured}, which is not an executable file.`
    : 'storage.driver is "minio", but there is no minio beside convertd or on PATH. Install it, or set storage.minio.binary.';
  throw new ConvertdError("misconfigured", message);
}

function requireProgram(name: string): string {
  const program = findProgram(name);
  if (program) return program;
  throw new ConvertdError("misconfigured", `storage.driver = "minio" needs ${name}. Install the package util-linux.`);
}

function holdingLock(folder: string, waitSeconds: number): string[] {
  const options = ["--no-fork", "--timeout", `${waitSeconds}`, "--conflict-exit-code", `${LOCK_HELD}`];
  return [requireProgram("flock"), ...options, join(folder, "lock")];
}

/** Whether a MinIO has this folder, and still has it after the wait. */
export async function isInUse(folder: string, waitSeconds: number): Promise<boolean> {
  const { code, stderr } = await startProcess({
    command: [...holdingLock(folder, waitSeconds), "true"],
    env: ENGINE_ENV,
  }).exited;
  if (code === 0 || code === LOCK_HELD) return code === LOCK_HELD;
  throw new ConvertdError("misconfigured", `Cannot lock MinIO's folder: ${stderr.trim()}`);
}

/** MinIO writes JSON, but a crash and the programs that start it write plain text. */
function readLine(line: string): { isRoutine: boolean; text: string } {
  try {
    const { level, message, error }: { level?: string; message?: string; error?: { message?: string } } =
      JSON.parse(line);
    return {
      isRoutine: level === "INFO",
      text: [...new Set([message, error?.message])].filter(Boolean).join(": ") || line,
    };
  } catch {
    return { isRoutine: false, text: line };
  }
}

export function startMinio({ binary, folder, address, user, password }: MinioLaunch, log?: Log): MinioProcess {
  const options = ["--quiet", "--json", "--address", formatAddress(address), "--certs-dir", join(folder, "certs")];
  // Each program replaces the one before it, so MinIO itself is our child and holds the lock.
  const child = startProcess({
    command: [
      ...["/bin/sh", "-c", 'exec "$@" 2>&1', "sh"],
      ...holdingLock(folder, 1),
      ...[binary, "server", ...options, join(folder, "data")],
    ],
    env: {
      ...ENGINE_ENV,
      HOME: folder,
      MINIO_ROOT_USER: user,
      MINIO_ROOT_PASSWORD: password,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      MINIO_CALLHOME_ENABLE: "off",
    },
  });

  let lastProblem = "";
  async function relay(): Promise<void> {
    for await (const line of lines(child.stdout)) {
      const { isRoutine, text } = readLine(line.replaceAll(password, "[secret]"));
      const said = text.trim().slice(0, LINE_KEPT);
      if (said === "") continue;
      if (!isRoutine) lastProblem = said;
      log?.[isRoutine ? "debug" : "warn"]({ said }, "MinIO reports");
    }
  }
  const ended = Promise.all([child.exited, relay().catch(() => child.kill())]).then(([{ code, stderr }]) =>
    [`exit code ${code}`, lastProblem || stderr.trim()].filter(Boolean).join(": "),
  );

  return {
    ended,
    async stop() {
      child.kill("SIGTERM");
      const timer = setTimeout(() => child.kill(), STOP_MS);
      await ended;
      clearTimeout(timer);
    },
  };
}

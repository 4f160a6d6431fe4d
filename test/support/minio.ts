import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd, tempDir } from "./folders";
import { freePort, until } from "./tools";

const bundled = join(import.meta.dir, "../../.tools/minio/bin/minio");
const binary = process.env.MINIO_BIN || Bun.which("minio") || (existsSync(bundled) ? bundled : null);

export const MINIO_BINARY = binary;
export const hasMinio = binary !== null;

if (!hasMinio) {
  const message = "MinIO was not found in MINIO_BIN, on PATH or at .tools/minio/bin/minio";
  if (process.env.CI) throw new Error(`${message}, and CI must run the S3 tests.`);
  console.warn(`\nWARNING: THE S3 TESTS ARE SKIPPED. ${message}.\n`);
}

/** A real MinIO whose bucket does not exist yet. `start` brings it back on the same port with the same data. */
export async function startMinio() {
  const folder = tempDir("minio");
  const [address, log] = [`127.0.0.1:${freePort()}`, join(folder, "log")];
  const settings = {
    endpoint: `http://${address}`,
    bucket: "convertd",
    access_key: "convertd-test",
    secret_key: crypto.randomUUID(),
    session_token: "",
    region: "us-east-1",
    public_endpoint: "",
    path_style: true,
  };
  const lines = ["endpoint", "bucket", "access_key", "secret_key"].map((key) => `${key} = "${settings[key]}"\n`);
  const toml = `[storage]\ndriver = "s3"\n[storage.s3]\n${lines.join("")}`;
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    MINIO_ROOT_USER: settings.access_key,
    MINIO_ROOT_PASSWORD: settings.secret_key,
    MINIO_UPDATE: "off",
    MINIO_BROWSER: "off",
  };
  let child = null;

  async function start() {
    if (child) return;
    const command = [binary, "server", join(folder, "data"), "--address", address];
    child = Bun.spawn(command, { env, stdout: "ignore", stderr: Bun.file(log) });
    await until(async () => {
      if (child.exitCode !== null) throw new Error(`MinIO did not start: ${readFileSync(log, "utf8")}`);
      return (await fetch(`${settings.endpoint}/minio/health/cluster`).catch(() => null))?.ok;
    }, "MinIO");
  }

  async function stop() {
    child?.kill("SIGKILL");
    await child?.exited;
    child = null;
  }

  atEnd(stop);
  await start();
  return { settings, toml, start, stop, pause: () => child.kill("SIGSTOP"), resume: () => child.kill("SIGCONT") };
}

let shared = null;

/** One MinIO for the whole run. A test that stops its MinIO starts its own. */
export function sharedMinio() {
  shared ??= startMinio();
  return shared;
}

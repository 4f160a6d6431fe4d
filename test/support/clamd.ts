import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd, tempDir } from "./folders";
import { until } from "./tools";

/** Harmless text that the test clamd is taught to report as `Test.Marker.UNOFFICIAL`. */
export const MARKER = "convertd-test-marker";

/** Harmless text that the test clamd knows by its hash, and so only as a whole file. */
export const KNOWN_FILE = "a file that is known by its hash\n".repeat(50);

const LIMITS = { StreamMaxLength: "2047M", MaxFileSize: "2047M", MaxScanSize: "2047M", AlertExceedsMax: "yes" };

/** A real clamd. `limits` holds clamd.conf settings, such as `{ MaxFileSize: "1M" }`; `start` takes new ones. */
export async function startClamd({ limits = {}, socket = join(tempDir("clamd"), "socket") } = {}) {
  const folder = tempDir("clamd");
  const [config, database, log] = ["clamd.conf", "database", "log"].map((name) => join(folder, name));
  mkdirSync(database);
  writeFileSync(join(database, "test.ndb"), `Test.Marker:0:*:${Buffer.from(MARKER).toString("hex")}\n`);
  writeFileSync(join(database, "test.hdb"), `${Bun.MD5.hash(KNOWN_FILE, "hex")}:${KNOWN_FILE.length}:Test.Hash\n`);
  let child = null;

  async function start(changed = limits) {
    if (child) return;
    const base = { Foreground: "yes", LocalSocket: socket, DatabaseDirectory: database, TemporaryDirectory: folder };
    const lines = Object.entries({ ...base, ...LIMITS, ...changed }).map(([name, value]) => `${name} ${value}\n`);
    writeFileSync(config, lines.join(""));
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    child = Bun.spawn(["clamd", "-c", config], { env, stdout: "ignore", stderr: Bun.file(log) });
    await until(async () => {
      if (child.exitCode !== null) throw new Error(`clamd did not start: ${readFileSync(log, "utf8")}`);
      if (!existsSync(socket)) return false;
      const connection = await Bun.connect({ unix: socket, socket: { data() {} } }).catch(() => null);
      connection?.end();
      return connection !== null;
    }, "clamd");
  }

  async function stop() {
    child?.kill("SIGKILL");
    await child?.exited;
    child = null;
    rmSync(socket, { force: true });
  }

  atEnd(stop);
  await start();
  return { socket, config, start, stop, pause: () => child.kill("SIGSTOP"), resume: () => child.kill("SIGCONT") };
}

let shared = null;

/** One clamd for the whole run. A test that stops its clamd starts its own. */
export function sharedClamd() {
  shared ??= startClamd();
  return shared;
}

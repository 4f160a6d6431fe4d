import { chmodSync, chownSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { atEnd, tempDir } from "./folders";
import { freePort, tool } from "./tools";

const programs = dirname(
  [...new Bun.Glob("/usr/lib/postgresql/*/bin/initdb").scanSync()].sort().at(-1) ?? Bun.which("initdb") ?? "",
);
const NOBODY = 65_534;

/** PostgreSQL and PgBouncer refuse to run as root. `user` is what to put before their commands. */
export function unprivilegedFolder(name) {
  const folder = tempDir(name);
  if (process.getuid() !== 0) return { folder, user: [] };
  chmodSync(dirname(folder), 0o711);
  chownSync(folder, NOBODY, NOBODY);
  return { folder, user: ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"] };
}

/** A real PostgreSQL on loopback. `database()` makes an empty database and returns its URL. */
export function startPostgres() {
  const { folder, user } = unprivilegedFolder("postgres");
  const port = freePort();
  const data = join(folder, "data");
  const run = (program, ...args) => tool("env", "-C", folder, ...user, join(programs, program), ...args);
  // No test cuts the power, and what PostgreSQL has written outlives its crash without a flush.
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off`;
  const control = (...args) => run("pg_ctl", "-D", data, "-l", join(folder, "log"), "-o", options, "-w", ...args);
  run("initdb", "-D", data, "-U", "convertd", "-A", "trust", "-E", "UTF8", "--no-sync");
  control("start");
  atEnd(() => control("-m", "immediate", "stop"));

  const urlOf = (name) => `postgres://convertd@127.0.0.1:${port}/${name}`;
  const query = (url, sql) => tool(join(programs, "psql"), "-XAt", url, "-c", sql);
  let count = 0;
  return {
    query,
    psql: join(programs, "psql"),
    /** Writes a file of its data directory, such as pg_hba.conf. */
    configure(name, text) {
      writeFileSync(join(data, name), text, { mode: 0o600 });
      if (user.length > 0) chownSync(join(data, name), NOBODY, NOBODY);
    },
    load: (url, dump) => tool(join(programs, "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", url, "-f", dump),
    /** As after a crash: no checkpoint, and every connection cut. */
    restart: () => control("-m", "immediate", "restart"),
    /** Comes back as a standby that has no primary, and so only reads. */
    becomeStandby() {
      writeFileSync(join(data, "standby.signal"), "");
      control("-m", "fast", "restart");
    },
    promote: () => control("promote"),
    /** `original` is the URL of a database to copy, to which nothing is connected. */
    database(original = urlOf("template1")) {
      query(urlOf("postgres"), `create database test${++count} template ${original.split("/").at(-1)}`);
      return urlOf(`test${count}`);
    },
  };
}

let shared = null;

/** One for the whole run. A test that restarts PostgreSQL starts its own. */
export function sharedPostgres() {
  shared ??= startPostgres();
  return shared;
}

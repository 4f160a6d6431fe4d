import { writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { atEnd } from "./folders";
import { unprivilegedFolder } from "./postgres";
import { freePort, until } from "./tools";

/**
 * A real PgBouncer before the database at `direct`. Debian's pgbouncer.ini sets only paths, the address and md5
 * passwords, so with no `settings` this is Debian's default.
 */
export async function startPgBouncer(direct, settings = "") {
  const { folder, user } = unprivilegedFolder("pgbouncer");
  const url = Object.assign(new URL(direct), { port: freePort(), password: "pooled" }).href;
  writeFileSync(join(folder, "users"), '"convertd" "pooled"\n');
  writeFileSync(
    join(folder, "ini"),
    `[databases]\n* = host=127.0.0.1 port=${new URL(direct).port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n` +
      `listen_port = ${new URL(url).port}\nunix_socket_dir =\nauth_type = md5\nauth_file = users\n${settings}\n`,
  );
  const child = Bun.spawn([...user, "/usr/sbin/pgbouncer", "ini"], { cwd: folder, stderr: "ignore" });
  atEnd(() => child.kill("SIGKILL"));
  await until(async () => {
    const client = new pg.Client(url);
    return client.connect().then(
      () => client.end().then(() => true),
      () => false,
    );
  }, "PgBouncer");
  return { url, [Symbol.dispose]: () => child.kill("SIGKILL") };
}

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { atEnd, tempDir } from "./folders";
import { tool, until } from "./tools";

/** A self-signed certificate for 127.0.0.1. */
export function selfSigned() {
  const folder = tempDir("certificate");
  const [certificate, key] = [join(folder, "certificate.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=127.0.0.1";
  tool("openssl", ...request.split(" "), "-keyout", key, "-out", certificate);
  return { certificate, key };
}

/** Debian's nginx as one process of the test's user. `use` gives it a `server` block that listens on `port`. */
export function nginxOn(port) {
  const folder = tempDir("nginx");
  const [config, log] = [join(folder, "nginx.conf"), join(folder, "log")];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  let child = null;

  async function stop() {
    child?.kill("SIGKILL");
    await child?.exited;
  }

  async function listening() {
    if (child.exitCode !== null) throw new Error(`nginx did not start: ${readFileSync(log, "utf8")}`);
    const socket = await Bun.connect({ hostname: "127.0.0.1", port, socket: { data() {} } }).catch(() => null);
    socket?.end();
    return socket !== null;
  }

  async function use(server) {
    await stop();
    const http = ["access_log off;", ...temporary, server].join("\n");
    writeFileSync(config, `daemon off;\nmaster_process off;\npid nginx.pid;\nevents {}\nhttp {\n${http}\n}\n`);
    const binary = Bun.which("nginx") ?? "/usr/sbin/nginx";
    child = Bun.spawn([binary, "-p", folder, "-c", config], { stdout: "ignore", stderr: Bun.file(log) });
    await until(listening, "nginx");
  }

  atEnd(stop);
  return { use, stop };
}

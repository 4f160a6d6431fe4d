import { beforeAll, describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { openStorage } from "../../src/app/adapters";
import { instanceSecret } from "../../src/app/data-directory";
import { loadConfig } from "../../src/config/load";
import { order, PNG } from "../support/client";
import { tempDir } from "../support/folders";
import { hasMinio, MINIO_BINARY } from "../support/minio";
import { descendants, isRunning, runBinary, startService } from "../support/service";
import { freePort, tool, until } from "../support/tools";

const settings = (binary, more = "") =>
  `[storage]\ndriver = "minio"\n[storage.minio]\nbinary = "${resolve(binary)}"\n${more}`;
const miniosUnder = (pid) => descendants(pid).filter(({ args }) => args[1] === "server");

function serveWith(toml) {
  const cwd = tempDir("minio-refusal");
  writeFileSync(join(cwd, "convertd.toml"), `[server]\nlisten = "127.0.0.1:0"\n[antivirus]\nmode = "off"\n${toml}`);
  return runBinary(["serve"], { cwd });
}

test("a missing MinIO is named", async () => {
  const { code, err } = await serveWith(settings("/nowhere/minio"));
  expect(code).toBe(1);
  expect(err).toContain("storage.minio.binary names /nowhere/minio");
});

test("a program that ends at once stops the start, with its words", async () => {
  const { code, err } = await serveWith(settings(Bun.which("ls")));
  expect(code).toBe(1);
  expect(err).toMatch(/MinIO did not start \(exit code 2: .*--help/);
});

describe.skipIf(!hasMinio)("the bundled MinIO", () => {
  let service, client, job;
  const minio = () => miniosUnder(service.pid())[0];
  const endpoint = () => new URL(job.output.download_url);

  async function readAsAnotherCommand(key) {
    const { config } = loadConfig(service.config, {});
    const storage = await openStorage(config, instanceSecret(config));
    try {
      return Buffer.from(await storage.open(key, PNG.bytes.length).read(0, PNG.bytes.length));
    } finally {
      await storage.close?.();
    }
  }

  let storedKey;
  beforeAll(async () => {
    service = await startService({ toml: settings(MINIO_BINARY), env: { CONVERTD_LOG_LEVEL: "debug" } });
    client = service.admin();
    const reservation = await client.stage(PNG);
    storedKey = reservation.storage_key;
    job = await client.convert(order((await client.finalize(reservation, PNG)).json));
  });

  test("holds a conversion, on loopback, and keeps its password to itself", async () => {
    expect(tool("file", "-b", await client.save(job))).toStartWith("JPEG");
    expect(endpoint().hostname).toBe("127.0.0.1");
    const [, password] = /MINIO_ROOT_PASSWORD=(\w{40})/.exec(readFileSync(`/proc/${minio().pid}/environ`, "utf8"));
    expect(service.log() + minio().args).not.toContain(password);
  });

  test("is shared with another command, which leaves it running", async () => {
    const { pid } = minio();
    expect(await readAsAnotherCommand(storedKey)).toEqual(PNG.bytes);
    expect(minio().pid).toBe(pid);
    expect(readFileSync(join(service.dataDir, "minio/endpoint"), "utf8").trim()).toBe(endpoint().origin);
  });

  test("refuses a port that another MinIO has", async () => {
    const { code, err } = await serveWith(settings(MINIO_BINARY, `listen = "${endpoint().host}"`));
    expect(code).toBe(1);
    expect(err).toContain(`${endpoint().host}: the port is in use`);
  });

  test("runs beside a second instance, which signs for its public endpoint", async () => {
    const address = `http://localhost:${freePort()}`;
    await using second = await startService({ toml: settings(MINIO_BINARY, `public_endpoint = "${address}"`) });
    expect((await second.admin().presign(PNG)).json.upload_url).toStartWith(`${address}/convertd/`);
    await client.save(job);
  });

  test("comes back after it is killed", async () => {
    const { pid } = minio();
    process.kill(pid, "SIGKILL");
    await until(() => !isRunning(pid), "MinIO to die");
    await until(async () => (await client.presign(PNG)).status === 200, "MinIO to come back");
    expect(service.log()).toContain("MinIO is down");
    await client.save(await client.convert(order(await client.upload())));
  });

  test("dies with a killed server, and an old URL works after the restart", async () => {
    const { pid } = minio();
    await service.stop("SIGKILL");
    await until(() => !isRunning(pid), "MinIO to die");
    await service.start();
    await client.save(job);
  });

  test("ends with a stop, after which another command runs its own", async () => {
    const { pid } = minio();
    expect(await service.stop()).toBe(0);
    expect(isRunning(pid)).toBe(false);
    expect(await readAsAnotherCommand(storedKey)).toEqual(PNG.bytes);
    await expect(fetch(endpoint())).rejects.toThrow();
  });
});

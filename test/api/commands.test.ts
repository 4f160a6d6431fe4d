import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { copyFileSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apiClient, fileAt, order } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { BINARY, runBinary, sharedService, startService } from "../support/service";
import { freePort, tool, until } from "../support/tools";

test("the executable runs alone in an empty folder, and shows a terminal the first key", async () => {
  const cwd = tempDir("alone");
  copyFileSync(BINARY, join(cwd, "convertd"));
  writeFileSync(join(cwd, "bunfig.toml"), 'preload = ["./missing.js"]');
  const address = `127.0.0.1:${freePort()}`;
  let screen = "";
  const env = { CONVERTD_SERVER_LISTEN: address, CONVERTD_ANTIVIRUS_MODE: "off" };
  const terminal = {
    data: (_, bytes) => {
      screen += Buffer.from(bytes);
    },
  };
  await using server = Bun.spawn(["./convertd", "serve"], { cwd, env, terminal });
  await until(() => screen.includes("Listening"), "the server");
  const user = apiClient(`http://${address}`, /cvd_\w+/.exec(screen)[0]);
  const job = await user.convert(order(await user.upload(fileAt(inputPath("photo.heic")))));
  expect(tool("identify", "-format", "%m", await user.save(job))).toBe("JPEG");
  expect(readdirSync(join(cwd, "data"))).not.toContain("initial-key");
  server.kill("SIGINT");
  expect(await server.exited).toBe(0);
});

test("without a terminal the first key goes to a private file, and is neither logged nor stored", async () => {
  const service = await sharedService();
  const { key } = service.admin();
  expect(statSync(join(service.dataDir, "initial-key")).mode & 0o777).toBe(0o600);
  expect(service.log()).toContain("initial-key");
  const places = ["log", "data/convertd.db", "data/convertd.db-wal"].map((name) => join(service.folder, name));
  for (const path of places) expect(readFileSync(path).includes(key), path).toBe(false);
  expect(await service.cli("key", "list")).toMatch(new RegExp(`${key.slice(0, 12)} +admin +active`));
  expect(await service.cli("account", "list")).toMatch(/admin +max +active/);
});

test.each([
  [["account", "create", "x"], 2, "--tier"],
  [["account", "create", "x", "--tier", "gold"], 2, "free, pro, max"],
  [["key", "create", "--account", "admin", "--scopes", "all"], 2, "files:write"],
  [["key", "create", "--account", "admin", "--requests-per-minute", "1.5"], 2, "whole number"],
  [["frobnicate"], 2, "unknown command"],
  [["account", "create", "admin", "--tier", "pro"], 1, "already"],
  [["account", "create", "a b", "--tier", "pro"], 1, "letters"],
  [["key", "create", "--account", "nobody"], 1, "no account named"],
  [["key", "revoke", "cvd_00000000"], 1, "No key"],
  [["serve"], 1, "Another convertd is serving"],
])("convertd %j exits with %d", async (args, code, message) => {
  expect(await (await sharedService()).run(...args)).toEqual({ code, out: "", err: expect.stringContaining(message) });
});

test("an admin command names the data directory that it cannot find, and does not create it", async () => {
  const cwd = tempDir("empty");
  writeFileSync(join(cwd, "convertd.toml"), "");
  expect(await runBinary(["key", "list"], { cwd })).toMatchObject({
    code: 1,
    err: expect.stringContaining(join(cwd, "data")),
  });
  expect(readdirSync(cwd)).toEqual(["convertd.toml"]);
});

test("a port in use is refused", async () => {
  const env = { CONVERTD_SERVER_LISTEN: new URL((await sharedService()).url).host, CONVERTD_ANTIVIRUS_MODE: "off" };
  expect(await runBinary(["serve"], { env })).toMatchObject({ code: 1, err: expect.stringContaining("server.listen") });
});

test("a newer schema is refused", async () => {
  await using service = await startService();
  await service.stop();
  using database = new Database(join(service.dataDir, "convertd.db"));
  database.run("pragma user_version = 9999");
  for (const args of [["serve"], ["key", "list"]]) {
    expect(await service.run(...args)).toMatchObject({ code: 1, err: expect.stringContaining("newer convertd") });
  }
});

test("without its engines the service starts, leaves their routes out, and names the package", async () => {
  const hidden = ["soffice", "qpdf"].flatMap((name) => ["--ro-bind", "/dev/null", realpathSync(Bun.which(name))]);
  const wrap = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", ...hidden];
  await using service = await startService({ wrap });
  const user = service.admin();
  const { formats } = (await user.get("/v1/formats")).json;
  expect(["image/png", "application/msword", "application/pdf"].map((mime) => mime in formats)).toEqual([
    true,
    false,
    false,
  ]);
  const reply = await user.submit(order(await user.upload(fileAt(inputPath("report.docx"))), "pdf"));
  expect(reply.json.error).toMatchObject({
    code: "unsupported_target",
    message: expect.stringMatching(/libreoffice-writer.*qpdf/),
  });
});

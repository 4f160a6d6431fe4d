import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parseListen } from "../../src/config/schema";
import { configOf, faultsOf, machine } from "./rig";

describe("finding the file", () => {
  const all = { "other/given.toml": "", "cwd/convertd.toml": "", "etc/config.toml": "" };

  test.each([
    ["--config", all, "../other/given.toml", "other/given.toml", "other/data"],
    ["the working directory", all, undefined, "cwd/convertd.toml", "cwd/data"],
    ["/etc", { "etc/config.toml": 'data_dir = "here"' }, undefined, "etc/config.toml", "etc/here"],
    ["no file", {}, undefined, null, "cwd/data"],
  ])("%s", (_, files, path, file, dataDir) => {
    const { root, load } = machine(files);
    expect(load(path)).toMatchObject({ file: file && join(root, file), config: { data_dir: join(root, dataDir) } });
  });

  test("the file in /etc has its own default data directory, however it is found", () => {
    const { root, load } = machine({ "etc/config.toml": 'data_dir = ""' });
    expect(load().config.data_dir).toBe("/var/lib/convertd");
    expect(load("../etc/config.toml").config.data_dir).toBe("/var/lib/convertd");
    expect(load(undefined, { CONVERTD_DATA_DIR: "d" }).config.data_dir).toBe(join(root, "cwd/d"));
  });

  test("~ is the home folder", () => expect(configOf('data_dir = "~/d"').data_dir).toBe(join(homedir(), "d")));

  test("a file that cannot be used is never passed over", () => {
    const { root, load } = machine({ "etc/config.toml": "", "cwd/huge": "#".repeat(2 ** 20 + 1) });
    expect(() => load("absent.toml")).toThrow("absent.toml does not exist");
    expect(() => load(root)).toThrow("is a folder");
    expect(() => load("huge")).toThrow("larger than 1 MB");
    symlinkSync("gone", join(root, "cwd/convertd.toml"));
    expect(() => load()).toThrow("convertd.toml does not exist");
  });
});

describe("values", () => {
  test("the defaults are the documented limits", () => {
    expect(configOf("")).toMatchObject({
      server: { listen: "127.0.0.1:8080", public_url: "" },
      limits: { requests_per_minute: 60, conversions_per_minute: 5 },
      tiers: {
        free: { api_access: false, max_file_mb: 10, bulk_max: 0, daily_conversions: 5, retention_hours: 24 },
        pro: { api_access: true, max_file_mb: 500, bulk_max: 20, daily_conversions: 0, retention_hours: 168 },
        max: { api_access: true, max_file_mb: 2047, bulk_max: 100, daily_conversions: 0, retention_hours: 168 },
      },
    });
  });

  const windows = '\uFEFF# café\r\n[storage.s3]\r\nbucket = "é"\r\n';
  test.each([
    ["UTF-8", Buffer.from(windows)],
    ["UTF-16LE", Buffer.from(windows, "utf16le")],
    ["UTF-16BE", Buffer.from(windows, "utf16le").swap16()],
  ])("%s with a BOM and CRLF", (_, bytes) => expect(configOf(bytes).storage.s3.bucket).toBe("é"));

  test("Latin-1 is harmless in a comment and refused in a value", () => {
    expect(faultsOf(Buffer.from('# café\ndata_dir = "café"', "latin1"))).toEqual([
      "data_dir holds bytes that are not UTF-8; save it as UTF-8.",
    ]);
  });

  test("obvious spellings are accepted", () => {
    const toml = 'sandbox = "Off"\nlimits.record_days = "7"\nserver.public_url = " https://Example.org/a/ "';
    expect(configOf(toml, { CONVERTD_TIERS_FREE_API_ACCESS: "1", CONVERTD_SANDBOX: "" })).toMatchObject({
      sandbox: "off",
      limits: { record_days: 7 },
      server: { public_url: "https://example.org/a" },
      tiers: { free: { api_access: true } },
    });
  });

  test("listen addresses", () => {
    expect(parseListen("localhost:0")).toEqual({ hostname: "localhost", port: 0 });
    expect(parseListen("[::1]:65535")).toEqual({ hostname: "::1", port: 65_535 });
    for (const wrong of ["8080", ":80", "::1:80", "[x]:80", "a:65536", "1.2.3.256:80", "http://a:80"]) {
      expect(() => parseListen(wrong)).toThrow("host:port");
    }
  });
});

describe("errors", () => {
  test.each([
    ['[server]\nlisen = "a:1"', "server.lisen is not a key. Did you mean server.listen?"],
    ['public_url = "a:1"', "Did you mean server.public_url? It belongs under [server]."],
    ['[log]\ndata_dir = "d"', "Did you mean data_dir? It belongs above the first section."],
    ['[storage]\nbuckit = "b"', "Did you mean storage.s3.bucket?"],
    ["[tiers]\nbulk_max = 1", "tiers.free.bulk_max or tiers.pro.bulk_max or tiers.max.bulk_max?"],
    ['[sever]\nlisten = "a:1"', "sever is not a section. Did you mean server?"],
    ["[s3]", "Did you mean storage.s3?"],
    ["[tiers.platinum]", "The sections here are free, pro, max."],
    ["[log]\ncolourful = true", "The keys here are level, format."],
    ["[[server]]", "server is a section."],
    ["[__proto__]\nsandbox = 1", "__proto__ is not a section."],
    ["sandbox = false", "sandbox must be one of auto, required, off, not false."],
    ["tiers.max.max_file_mb = 2048", "must be a whole number from 1 to 2047, not 2048."],
    ["limits.record_days = 1.5", "must be a whole number"],
    ["limits.record_days = 99999999999999999999", "line 1"],
    ["workers.image.timeout_seconds = nan", "must be a number above 0"],
    ["server.listen = 8080", "must be host:port"],
    ['server.public_url = "example.org"', "must be an http:// or https:// URL"],
    ['antivirus.address = "clamd"', "must be a socket's absolute path, or host:port"],
    ['data_dir = "a\\u0000"', "control character"],
    ["\n\nsandbox = off", "line 3, column 11: not valid TOML"],
    ["sandbox = “off”", "Use straight quotes."],
    ["[log]\n[log]", "Give each key and each section once."],
  ])("%j", (toml, message) => expect(faultsOf(toml)).toEqual([expect.stringContaining(message)]));

  test("all are reported at once, each under the name that it was given", () => {
    const toml =
      'sandbx = "off"\n[storage]\ndriver = "s3"\n[storage.s3]\nendpoint = "x"\nbucket = ""\naccess_key = "a"';
    expect(faultsOf(toml, { CONVERTD_LOG_LEVEL: "loud" }).map((fault) => fault.split(" ")[0])).toEqual([
      "sandbx",
      "storage.s3.endpoint",
      "CONVERTD_LOG_LEVEL",
      "storage.s3.bucket",
      "storage.s3.secret_key",
    ]);
  });
});

describe("unknown variables", () => {
  test("a name without its section gets every match", () => {
    expect(faultsOf("", { CONVERTD_LISTEN: "a:1" })[0]).toEndWith(
      "CONVERTD_SERVER_LISTEN or CONVERTD_STORAGE_MINIO_LISTEN or CONVERTD_GOTENBERG_LISTEN?",
    );
  });

  test.each(["CONVERTD_SERVER_LISEN", "CONVERTD_SERVER__LISTEN"])("%s is refused", (name) => {
    expect(faultsOf("", { [name]: "a:1" })).toEqual([`${name} is not a setting. Did you mean CONVERTD_SERVER_LISTEN?`]);
  });

  test("those of Kubernetes and of clients pass, and the rest warn", () => {
    const { warnings } = machine().load(undefined, {
      CONVERTD_API_KEY: "key",
      CONVERTD_PORT: "tcp://127.0.0.1:80",
      CONVERTD_SERVER_PORT: "tcp://127.0.0.1:80",
      CONVERTD_PORT_80_TCP_ADDR: "127.0.0.1",
      CONVERTD_SERVICE_HOST: "127.0.0.1",
      CONVERTD_SERVICE_PORT_HTTP: "80",
      CONVERTD_VERSION: "1",
    });
    expect(warnings).toEqual(["CONVERTD_VERSION is not a setting, and is ignored."]);
  });
});

describe("secrets", () => {
  const files = { "cwd/one": "first\r\n", "cwd/two": "second\n", "cwd/empty": "\n" };
  const variable = "CONVERTD_STORAGE_S3_SECRET_KEY";

  test.each([
    ['secret_key_file = "one"', {}, "first"],
    ['secret_key = "inline"', { [`${variable}_FILE`]: "two" }, "second"],
    ['secret_key_file = "absent"', { [variable]: "direct" }, "direct"],
  ])("%s with %j", (line, env, secret) => {
    expect(configOf(`[storage.s3]\n${line}`, env, files).storage.s3.secret_key).toBe(secret);
  });

  test("a secret's file is relative to the config file", () => {
    const { load } = machine({ "etc/config.toml": 'storage.s3.access_key_file = "one"', "etc/one": "etc", ...files });
    expect(load().config.storage.s3.access_key).toBe("etc");
  });

  test.each([
    ['secret_key = "7654321"\nsecret_key_file = "one"', "are both set"],
    ['secret_key_file = "empty"', "names an empty file"],
    ['secret_key_file = "7654321"', "names a file that does not exist"],
    ["secret_key = 7654321", "must be text in quotes"],
    ['secret_key = "7654321', "line 2"],
    ['secret_key = "7654321"\noops', "line 3"],
    ['secret_kee = "7654321"', "Did you mean storage.s3.secret_key?"],
    ['endpoint = "http://me:7654321@localhost"', "no user"],
  ])("%j is refused without showing the secret", (lines, message) => {
    const faults = faultsOf(`[storage.s3]\n${lines}`, {}, files);
    expect(faults).toEqual([expect.stringContaining(message)]);
    expect(faults[0]).not.toContain("7654321");
  });
});

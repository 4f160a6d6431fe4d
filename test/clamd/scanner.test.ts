import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { MB } from "../../src/core/units";
import { createScanner } from "../../src/inspect/clamd";
import { parseAddress } from "../../src/inspect/clamd/protocol";
import { threatIn } from "../../src/inspect/clamd/reply";
import { failure } from "../storage/rig";
import { MARKER, sharedClamd, startClamd } from "../support/clamd";
import { inputPath, tempDir } from "../support/folders";
import { freePort } from "../support/tools";

function source(...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return {
    size: bytes.length,
    async *stream() {
      for (let at = 0; at < bytes.length; at += 100_000) yield bytes.subarray(at, at + 100_000);
    },
  };
}

function scannerWith(settings) {
  const seen = { warnings: [], remembered: 0 };
  const scanner = createScanner({
    mode: "auto",
    address: "",
    defaultAddress: join(tempDir(), "absent"),
    timeoutSeconds: 60,
    hasAnswered: false,
    rememberAnswered: async () => void seen.remembered++,
    log: { warn: (_fields, message) => seen.warnings.push(message) },
    ...settings,
  });
  return { ...scanner, seen };
}

const INFECTED = { kind: "infected", threat: "Test.Marker.UNOFFICIAL" };
const UNAVAILABLE = { code: "scanner_unavailable", details: { retryAfterSeconds: 10 } };
const incomplete = (setting) => ({ code: "scan_incomplete", message: expect.stringContaining(setting) });

test("clean and infected files are told apart", async () => {
  const { scan, signatures, seen } = scannerWith({ address: (await sharedClamd()).socket });
  const clean = { kind: "clean", signatures: await signatures() };
  expect(clean.signatures).toStartWith("ClamAV ");
  const files = [
    source("hello"),
    source(),
    source(MARKER),
    source(Bun.gzipSync(MARKER)),
    source(randomBytes(26 * MB), MARKER),
  ];
  expect(await Promise.all(files.map((file) => scan(file)))).toEqual([clean, clean, INFECTED, INFECTED, INFECTED]);
  expect(seen).toEqual({ warnings: [], remembered: 1 });
});

test("off asks nobody", async () => {
  const { scan, signatures } = scannerWith({ mode: "off", address: (await sharedClamd()).socket });
  expect([await signatures(), await scan(source(MARKER))]).toEqual([null, { kind: "skipped" }]);
});

test("auto warns until clamd first answers, and requires it from then on", async () => {
  const socket = join(tempDir(), "socket");
  const { scan, signatures, seen } = scannerWith({ defaultAddress: socket });
  for (let i = 0; i < 3; i++) expect(await scan(source(MARKER))).toEqual({ kind: "skipped" });
  expect(await signatures()).toBeNull();
  expect(seen).toEqual({ warnings: [expect.stringContaining("NOT SCANNED")], remembered: 0 });

  const clamd = await startClamd({ socket });
  expect(await scan(source(MARKER))).toEqual(INFECTED);
  await clamd.stop();
  expect(await failure(scan(source("hello")))).toMatchObject(UNAVAILABLE);
  expect(await failure(signatures())).toMatchObject(UNAVAILABLE);
  await clamd.start();
  expect(await scan(source(MARKER))).toEqual(INFECTED);
  expect(seen.remembered).toBe(1);
});

test("an absent clamd is an outage when required, configured or once seen", async () => {
  for (const settings of [{ mode: "required" }, { address: join(tempDir(), "absent") }, { hasAnswered: true }]) {
    const error = await failure(scannerWith(settings).scan(source("hello")));
    expect(error).toMatchObject(UNAVAILABLE);
    expect(error.message).not.toContain("/");
  }
});

test("each limit is named, over a socket and over TCP, and a password is not malware", async () => {
  const port = freePort();
  const limits = {
    StreamMaxLength: "2M",
    MaxFileSize: "1M",
    AlertEncrypted: "yes",
    TCPAddr: "127.0.0.1",
    TCPSocket: port,
  };
  const { socket } = await startClamd({ limits });
  for (const address of [socket, `127.0.0.1:${port}`]) {
    const { scan } = scannerWith({ address });
    for (const size of [2, 3, 3, 3, 20]) {
      expect(await failure(scan(source(Buffer.alloc(size * MB), MARKER)))).toMatchObject(incomplete("StreamMaxLength"));
    }
    expect(await failure(scan(source(randomBytes(MB), MARKER)))).toMatchObject(incomplete("MaxFileSize"));
    expect(await failure(scan({ size: 2 ** 31 }))).toMatchObject(incomplete("2 GiB"));
    expect((await scan(source(readFileSync(inputPath("locked.zip"))))).kind).toBe("clean");
    expect(await scan(source(MARKER))).toEqual(INFECTED);
  }
});

test("a clamd that would skip a large file in silence is not believed", async () => {
  const silent = { MaxFileSize: "25M", AlertExceedsMax: "no" };
  const clamd = await startClamd({ limits: silent });
  const { scan, seen } = scannerWith({ address: clamd.socket });
  const large = source(MARKER, Buffer.alloc(25 * MB));
  expect(await scan(source(MARKER, Buffer.alloc(25 * MB - MARKER.length)))).toEqual(INFECTED);
  expect(await failure(scan(large))).toMatchObject(incomplete("AlertExceedsMax yes"));
  expect(seen.warnings).toEqual([expect.stringContaining("AlertExceedsMax yes")]);

  await clamd.stop();
  await clamd.start({ MaxRecursion: 100 });
  expect(await scan(large)).toEqual(INFECTED);
  await clamd.stop();
  await clamd.start(silent);
  expect(await failure(scan(large))).toMatchObject(incomplete("AlertExceedsMax yes"));
});

test("a clamd that hangs or dies in mid-file is an outage, and a scan can be aborted", async () => {
  const clamd = await startClamd();
  const { scan } = scannerWith({ address: clamd.socket, timeoutSeconds: 1 });
  let pulled = 0;
  const interrupted = (interrupt) => ({
    size: 20 * MB,
    async *stream() {
      await interrupt();
      for (pulled = 0; pulled < 20; pulled++) yield Buffer.alloc(MB);
    },
  });
  expect(await failure(scan(interrupted(clamd.pause)))).toMatchObject(UNAVAILABLE);
  expect(pulled).toBeLessThan(5);
  clamd.resume();
  const [controller, reason] = [new AbortController(), new Error("cancelled")];
  expect(
    await failure(
      scan(
        interrupted(() => controller.abort(reason)),
        controller.signal,
      ),
    ),
  ).toBe(reason);
  expect(await failure(scan(interrupted(clamd.stop)))).toMatchObject(UNAVAILABLE);
});

test("a source that fails, or is not its stated size, gets no verdict", async () => {
  const { scan } = scannerWith({ address: (await sharedClamd()).socket });
  const error = new Error("the store is down");
  async function* stream() {
    yield Buffer.from("half");
    throw error;
  }
  expect(await failure(scan({ size: 8, stream }))).toBe(error);
  for (const size of [2, 99]) {
    expect((await failure(scan({ ...source("ab\0\0\0\0", MARKER), size }))).code).toBe("internal_error");
  }
});

test("no reply but OK is clean, and no error is malware", () => {
  const property = fc.property(fc.string(), fc.constantFrom("", " ERROR", " OK"), (text, ending) => {
    fc.pre(`${text}${ending}`.trim() !== "OK");
    expect(() => threatIn(`stream: ${text}${ending}`)).toThrow("unavailable");
    expect(() => threatIn(`stream: Heuristics.Limits.Exceeded${text} FOUND`)).toThrow("could not be scanned");
  });
  fc.assert(property, { seed: 1 });
});

test("an address is a path, or a host and a port", () => {
  expect(parseAddress("/run/a:1")).toEqual({ path: "/run/a:1" });
  expect(parseAddress("clamav:3310")).toMatchObject({ host: "clamav", port: 3310 });
  expect(parseAddress("[::1]:3310")).toMatchObject({ host: "::1", port: 3310 });
});

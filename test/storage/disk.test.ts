import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { objectName } from "../../src/storage/disk-folder";
import { atEnd, tempDir } from "../support/folders";
import { until } from "../support/tools";
import { diskRig, failure, fileWith, newKey, put, readAll } from "./rig";

const bytes = randomBytes(1000);

/** Sends half of a PUT, and waits until the server is storing it. */
async function halfPut(rig, url) {
  const { hostname, port, pathname, search } = new URL(url);
  const socket = connect(Number(port), hostname).on("error", () => {});
  const status = new Promise((resolve) => socket.once("data", (reply) => resolve(Number(String(reply).split(" ")[1]))));
  socket.write(
    `PUT ${pathname}${search} HTTP/1.1\r\nHost: ${hostname}\r\nContent-Type: image/png\r\nContent-Length: 1000\r\n\r\n`,
  );
  socket.write(Buffer.alloc(500));
  await until(() => rig.list("partial").length > 0, "the partial file");
  return { socket, status, finish: () => socket.write(Buffer.alloc(500)) };
}

test("the URL takes exactly one complete PUT", async () => {
  const rig = diskRig();
  const { url } = await rig.begin(1000);
  const statuses = await Promise.all(Array.from({ length: 8 }, () => put(url, bytes)));
  expect(statuses.sort()).toEqual([200, ...Array(7).fill(403)]);
  expect([rig.list("objects").length, rig.list("partial").length]).toEqual([1, 0]);
});

test("a broken or stalled PUT leaves nothing and does not use the URL up", async () => {
  const rig = diskRig({ stallSeconds: 0.5 });
  const { url } = await rig.begin(1000);
  (await halfPut(rig, url)).socket.destroy();
  await until(() => rig.list("partial").length === 0, "the clean-up");
  expect(await (await halfPut(rig, url)).status).toBe(400);
  expect(rig.list("partial")).toEqual([]);
  expect(await put(url, bytes)).toBe(200);
});

test("a chunked PUT is held to the signed size", async () => {
  const { url } = await diskRig().begin(1000);
  async function* chunks(size) {
    yield Buffer.alloc(500);
    await Bun.sleep(5);
    yield Buffer.alloc(size - 500);
  }
  for (const size of [999, 1001]) expect(await put(url, chunks(size))).toBe(403);
  expect(await put(url, chunks(1000))).toBe(200);
});

test("a PUT in flight is refused after a freeze, and after a removal", async () => {
  const rig = diskRig();
  const frozen = await rig.begin(1000);
  const late = await halfPut(rig, frozen.url);
  await put(frozen.url, bytes);
  await rig.storage.freeze(frozen.key, frozen.token);
  late.finish();
  expect(await late.status).toBe(403);
  expect(await readAll(rig.storage.open(frozen.key, 1000))).toEqual(bytes);
  await rig.storage.remove(frozen.key);

  const removed = await rig.begin(1000);
  const orphan = await halfPut(rig, removed.url);
  await rig.storage.remove(removed.key, removed.token);
  orphan.finish();
  expect(await orphan.status).toBe(403);
  expect(readdirSync(rig.root, { recursive: true }).sort()).toEqual(["objects", "partial"]);
});

test("an upload that a power cut shortened can be sent again", async () => {
  const rig = diskRig();
  const { key, url, token } = await rig.begin(1000);
  await put(url, bytes);
  truncateSync(join(rig.root, "objects", objectName(key)), 10);
  expect(await rig.storage.freeze(key, token)).toBeNull();
  expect(await put(url, bytes)).toBe(200);
  expect(await rig.storage.freeze(key, token)).toBe(1000);
});

test("a start clears the partial files of dead processes only", () => {
  const rig = diskRig();
  for (const pid of [Bun.spawnSync(["true"]).pid, process.pid, process.ppid]) {
    writeFileSync(join(rig.root, "partial", `${pid}-x`), "");
  }
  rig.restart();
  expect(rig.list("partial")).toEqual([`${process.ppid}-x`]);
});

test("every part of a URL is signed, but not the host or a prefix", async () => {
  const rig = diskRig();
  const key = await rig.store(bytes);
  const otherKey = await rig.store(bytes);
  const url = await rig.link(key);
  for (const [name, value] of new URL(url).searchParams) {
    const changed = new URL(url);
    changed.searchParams.set(name, `${value}1`);
    expect((await fetch(changed)).status).toBe(403);
  }
  expect((await fetch(url.replace(objectName(key), objectName(otherKey)))).status).toBe(403);
  expect(await put((await rig.begin(999)).url.replace("size=999", "size=1000"), bytes)).toBe(403);
  expect((await fetch(await rig.link(key, { expiresInSeconds: -2 }))).status).toBe(403);
  expect((await failure(diskRig().storage.serve(new Request(url)))).code).toBe("invalid_signature");
  expect((await fetch(url, { method: "DELETE" })).status).toBe(400);
  const proxied = await rig.link(key, { baseUrl: "https://files.example/convert" });
  expect((await fetch(proxied.replace("https://files.example/convert", rig.baseUrl))).status).toBe(200);
});

test("a download cannot run in a browser, answers HEAD, and resumes only the same object", async () => {
  const rig = diskRig();
  const url = await rig.link(await rig.store(bytes), { mime: "text/html" });
  const head = await fetch(url, { method: "HEAD" });
  expect(Object.fromEntries(head.headers)).toMatchObject({
    "content-type": "text/html",
    "content-length": "1000",
    "x-content-type-options": "nosniff",
    "content-security-policy": expect.stringContaining("sandbox"),
  });
  const resume = (tag) => fetch(url, { headers: { range: "bytes=5-", "if-range": tag } });
  expect((await resume(head.headers.get("etag"))).status).toBe(206);
  for (const whole of [await resume('"other"'), await fetch(url, { headers: { range: "bytes=0-1,5-6" } })]) {
    expect([whole.status, (await whole.bytes()).length]).toEqual([200, 1000]);
  }
});

test("no key leaves the root", async () => {
  const rig = diskRig();
  for (const key of ["../../outside", "..", "", "a\0b", "x".repeat(5000)]) {
    expect(await readAll(rig.storage.open(await rig.store(bytes, key), 1000))).toEqual(bytes);
  }
  expect([readdirSync(dirname(rig.root)), rig.list("objects").length]).toEqual([["storage"], 5]);
});

test("put and fetch copy nothing on one file system", async () => {
  const { storage } = diskRig();
  const key = newKey();
  const output = fileWith(bytes);
  const input = join(tempDir(), "input");
  const { ino } = statSync(output);
  await storage.put(key, output, "image/png");
  await storage.fetch(key, input);
  expect(statSync(input).ino).toBe(ino);
});

test.skipIf(!existsSync("/dev/shm"))("put and fetch work across file systems", async () => {
  const { storage } = diskRig();
  const key = newKey();
  const folder = mkdtempSync("/dev/shm/convertd-test-");
  atEnd(() => rmSync(folder, { recursive: true }));
  await storage.put(key, fileWith(bytes, folder), "image/png");
  await storage.fetch(key, join(folder, "input"));
  expect(readFileSync(join(folder, "input"))).toEqual(bytes);
});

test("a disk that cannot be written is storage_unavailable, with no path in the message", async () => {
  const rig = diskRig();
  const { url } = await rig.begin(1000);
  rmSync(join(rig.root, "partial"), { recursive: true });
  expect(await put(url, bytes)).toBe(503);
  rmSync(rig.root, { recursive: true });
  for (const error of [await failure(rig.storage.check()), await failure(rig.begin(1))]) {
    expect(error).toMatchObject({ code: "storage_unavailable", details: { retryAfterSeconds: 5 } });
    expect(error.message).not.toContain(rig.root);
  }
});

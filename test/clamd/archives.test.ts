import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { run, saved } from "../jobs/api-client";
import { KNOWN_FILE, MARKER, startClamd } from "../support/clamd";
import { fileAt, refused } from "../support/client";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { startService } from "../support/service";
import { tool } from "../support/tools";

const clamd = await startClamd({ limits: { MaxFileSize: "1M", MaxScanSize: "2M", MaxFiles: 20 } });
const user = (await startService({ clamd })).admin();
const sevenZip = Bun.which("7zz") ?? "7z";
const TO_ZIP = [{ op: "convert", to: "zip" }];
const INFECTED = `${"padding ".repeat(200)}${MARKER}`.repeat(3);

function archiveOf(files, format, ...flags) {
  const folder = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const path = join(tempDir(), `files.${format}`);
  if (format.startsWith("tar")) tool("tar", "-caf", path, "-C", folder, ...Object.keys(files));
  else tool(sevenZip, "a", ...flags, path, `${folder}/.`);
  return fileAt(path);
}

/** A RAR 4 with one stored file. Debian has no free program that writes one. */
function rarOf(content) {
  const header = Buffer.alloc(33);
  header.set([0x74, 0, 0x80, header.length], 2);
  header.writeUInt32LE(content.length, 7);
  header.writeUInt32LE(content.length, 11);
  header.writeUInt32LE(crc32(content), 16);
  header.set([20, 0x30, 1, 0, 0x20, 0, 0, 0, 0x61], 24);
  header.writeUInt16LE(crc32(header.subarray(2)) & 0xffff);
  const sample = readFileSync(samplePath("rar"));
  const path = join(tempDir(), "files.rar");
  writeFileSync(path, Buffer.concat([sample.subarray(0, 20), header, Buffer.from(content), sample.subarray(-7)]));
  return fileAt(path);
}

test.each([
  ["tar.zst", []],
  ["tar.xz", []],
  ["zip", ["-mm=LZMA"]],
  ["zip", ["-mm=PPMd"]],
  ["7z", ["-m0=BZip2"]],
  ["7z", ["-m0=Deflate"]],
])("convert scans each member of a %s %j", async (format, flags) => {
  for (const content of [INFECTED, KNOWN_FILE]) {
    const archive = archiveOf({ "a.txt": "clean", "b.txt": content, "c.txt": "clean" }, format, ...flags);
    refused(await run(user, [archive], TO_ZIP), 422, "malware_detected");
  }
});

test("convert scans each member of a rar", async () => {
  expect(tool("unzip", "-p", saved(await run(user, [rarOf("clean")], TO_ZIP), "a.zip"))).toBe("clean");
  refused(await run(user, [rarOf(KNOWN_FILE)], TO_ZIP), 422, "malware_detected");
});

test.each([
  ["cab", (path) => ["gcab", "-cz", path, "b.txt"]],
  ["iso", (path) => ["genisoimage", "-quiet", "-no-pad", "-udf", "-o", path, "b.txt"]],
  ["cpio", (path) => ["bsdtar", "--format=newc", "-cf", path, "b.txt"]],
  ["xz", (path) => ["bsdtar", "--format=raw", "--xz", "-cf", path, "b.txt"]],
  ["zst", (path) => ["bsdtar", "--format=raw", "--zstd", "-cf", path, "b.txt"]],
])("malware in a %s is found", async (format, command) => {
  const folder = tempDir();
  const path = join(folder, `files.${format}`);
  writeFileSync(join(folder, "b.txt"), KNOWN_FILE);
  tool("env", "-C", folder, ...command(path));
  for (const steps of [TO_ZIP, [{ op: "unpack" }]]) {
    refused(await run(user, [fileAt(path)], steps), 422, "malware_detected");
  }
});

test("members past MaxFiles and MaxScanSize are scanned too", async () => {
  const files = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`f${at}`, `file ${at} `.repeat(20_000)]));
  const zip = saved(await run(user, [archiveOf(files, "tar.zst")], TO_ZIP), "a.zip");
  expect(tool("unzip", "-Z1", zip).split("\n")).toHaveLength(30);
  refused(await run(user, [archiveOf({ ...files, last: INFECTED }, "tar.zst")], TO_ZIP), 422, "malware_detected");
});

test("a member over MaxFileSize is scan_incomplete", async () => {
  const archive = archiveOf({ large: "padding ".repeat(200_000) + MARKER }, "zip");
  for (const steps of [TO_ZIP, [{ op: "unpack" }]]) refused(await run(user, [archive], steps), 422, "scan_incomplete");
});

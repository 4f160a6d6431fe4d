import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { chmodSync, linkSync, mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { IS_THOROUGH } from "../support/thorough";
import { attempt, tool } from "../support/tools";

const sevenZip = Bun.which("7zz") ?? "7z";
const rigWith = (settings, sandbox) =>
  engineRig({ workers: { archive: { max_entries: 1000, max_unpacked_mb: 50, ...settings } }, sandbox });
const { convert, facts } = await rigWith({}, "auto");
const failure = (promise) =>
  promise.then(
    () => "completed",
    (error) => error.code ?? error,
  );
const written = (name, bytes) => {
  const path = join(tempDir(), name);
  writeFileSync(path, bytes);
  return path;
};
const tarOf = (folder, ...args) => {
  const path = join(tempDir(), "in.tar");
  tool("tar", "-cf", path, "-C", folder, ...args);
  return path;
};
const describeTree = (folder) =>
  tool("find", folder, "-mindepth", "1", "-printf", "%P %y %m %l %Ts\\0").split("\0").sort();
const unpacked = (path) => {
  const folder = tempDir();
  tool("bsdtar", "-xpf", path, "-C", folder);
  return folder;
};

const tree = tempDir();
mkdirSync(join(tree, "empty"));
for (const name of [".dot", "-x", "@y", "a*?", "two\nlines", "Größe", "n".repeat(200)])
  writeFileSync(join(tree, name), name);
chmodSync(join(tree, "-x"), 0o751);
symlinkSync("-x", join(tree, "link"));
linkSync(join(tree, "Größe"), join(tree, "twin"));
tool("find", tree, "-exec", "touch", "-h", "-d", "2020-02-02 12:00", "{}", "+");
const whole = tarOf(tree, "--owner=alice:1234", ".");

test.each(["zip", "7z", "tar", "tar.gz", "tar.bz2"])("the tree survives %s and the way back", async (target) => {
  const { output } = await convert(whole, target);
  for (const path of [output, (await convert(output, "tar")).output]) {
    const folder = unpacked(path);
    expect(describeTree(folder)).toEqual(describeTree(tree));
    tool("diff", "-r", tree, folder);
  }
});

test.each(["zip", "7z", "tar"])("an empty archive and mode 000 survive %s", async (target) => {
  const back = async (path) => tool("tar", "-tvf", (await convert((await convert(path, target)).output, "tar")).output);
  expect(await back(tarOf(tempDir(), "."))).toBe("");
  expect(await back(tarOf(tree, "--mode=000", "twin"))).toStartWith("----------");
});

test.each(["rar", "tar.xz", "tar.zst", "gz"])("reads %s", async (source) => {
  const path = samplePath(source);
  const expected = source === "gz" ? tool("gzip", "-dc", path) : tool("bsdtar", "-xOf", path);
  expect(tool("unzip", "-p", (await convert(path, "zip")).output)).toBe(expected);
});

test("owners stay only with preserveMetadata", async () => {
  expect(tool("tar", "-tvf", (await convert(whole, "tar")).output)).not.toMatch(/alice|1234/);
  expect(tool("tar", "-tvf", (await convert(whole, "tar", { preserveMetadata: true })).output)).toContain("alice");
});

test.each(["zip", "7z"])("a password locks a %s, and what it hid is scanned", async (target) => {
  const password = "-sésame 表";
  const { output } = await convert(whole, target, { options: { password } });
  expect(tool(sevenZip, "l", "-slt", `-p${password}`, output)).toMatch(/AES-256|7zAES/);
  expect(attempt(sevenZip, "t", "-pwrong", output).code).not.toBe(0);
  expect(await failure(convert(output, "tar"))).toBe("password_required");
  expect(await failure(convert(output, "tar", { options: { input_password: "no" } }))).toBe("wrong_password");
  const scanned = [];
  const scan = async (path, { start, size }) => scanned.push(readFileSync(path).toString("utf8", start, start + size));
  const opened = await convert(output, "tar.gz", { options: { input_password: password }, scan });
  expect(scanned).toContain("Größe");
  expect(tool("tar", "-xOf", opened.output, "twin")).toBe("Größe");
});

test.each([
  ["dos-names.zip", {}, "Größe.txt"],
  ["japanese-names.zip", { name_encoding: "cp932" }, "表示.txt"],
  ["backslashes.zip", {}, "dir/a.txt"],
])("reads the names in %s", async (name, options, expected) => {
  expect(tool("tar", "-tf", (await convert(inputPath(name), "tar", { options })).output)).toBe(expected);
});

test("reads Deflate64 and sparse files", async () => {
  const file = written("holes", "start");
  truncateSync(file, 1 << 20);
  tool(sevenZip, "a", "-mm=Deflate64", `${file}.zip`, file);
  const sparse = ["gnu", "pax"].map((format) => tarOf(join(file, ".."), "-S", `--format=${format}`, "holes"));
  for (const path of [`${file}.zip`, ...sparse])
    tool("cmp", file, join(unpacked((await convert(path, "tar.gz")).output), "holes"));
});

test("warns of duplicates and FIFOs", async () => {
  const folder = join(written("a", "a"), "..");
  tool("mkfifo", join(folder, "pipe"));
  const { output, warnings } = await convert(tarOf(folder, "--hard-dereference", "a", "a", "pipe"), "zip");
  expect([tool("unzip", "-Z1", output), warnings]).toEqual(["a", ["entries_dropped", "duplicate_names"]]);
});

test.each(["../out", "/out", "link/out", "link"])("refuses %s with the sandbox off", async (name) => {
  const path = tarOf(tree, "-P", `--transform=s,twin,${name},`, "link", "twin");
  const rig = await rigWith({}, "off");
  for (const target of ["7z", "tar.gz"]) expect(await failure(rig.convert(path, target))).toBe("unsafe_input");
});

test("limits name their key", async () => {
  const rig = await rigWith({ max_entries: 3, max_unpacked_mb: 1 }, "auto");
  await expect(rig.convert(whole, "tar.bz2")).rejects.toThrow("max_entries");
  await expect(rig.convert(written("a.gz", Bun.gzipSync(Buffer.alloc(9 << 20))), "zip")).rejects.toThrow(
    "max_unpacked_mb",
  );
});

test.each(["zip", "7z", "tar.gz", "tar.bz2", "tar.xz", "tar.zst"])("a damaged %s is corrupt", async (source) => {
  const bytes = readFileSync(samplePath(source));
  expect(await failure(convert(written(`a.${source}`, bytes.subarray(0, 90)), "tar.gz"))).toBe("corrupt_input");
  // In gzip and bzip2 this is the checksum, as a byte of their code tables may go unused.
  const offsets = { "tar.gz": bytes.length - 6, "tar.bz2": 10, zip: 78 };
  bytes[offsets[source] ?? 50] ^= 0x55;
  expect(await failure(convert(written(`a.${source}`, bytes), "tar"))).toBe("corrupt_input");
});

test("a tar cut anywhere before its end marker is corrupt", async () => {
  const bytes = readFileSync(whole);
  const cuts = fc.asyncProperty(fc.nat(18), fc.constantFrom(0, 0, 1, 300), async (blocks, extra) => {
    expect(await failure(convert(written("a.tar", bytes.subarray(0, blocks * 512 + extra)), "tar"))).toBe(
      "corrupt_input",
    );
  });
  await fc.assert(cuts, { seed: 1, numRuns: 40 });
});

test("a changed zip directory is read or called corrupt", async () => {
  const bytes = readFileSync(samplePath("zip"));
  const changes = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), async (at, value) => {
    const listing = facts(written("a.zip", bytes.with(at, value)));
    expect(["completed", "corrupt_input"]).toContain(await failure(listing));
  });
  await fc.assert(changes, { seed: 1, numRuns: IS_THOROUGH ? 200 : 60 });
});

test("a RAR 4 without its end marker warns", async () => {
  const bytes = readFileSync(samplePath("rar"));
  expect((await convert(samplePath("rar"), "tar")).warnings).toEqual([]);
  expect((await convert(written("a.rar", bytes.subarray(0, -7)), "tar")).warnings).toEqual(["end_marker_missing"]);
});

test("data after a tar's end warns", async () => {
  const twice = written("a.tar", Buffer.concat([readFileSync(whole), readFileSync(whole)]));
  expect((await convert(twice, "tar")).warnings).toEqual(["trailing_data_dropped"]);
});

test("max_output_mb bounds the result, and not the working files", async () => {
  const rig = await rigWith({ max_output_mb: 1 }, "auto");
  const zeros = tarOf(join(written("zeros", Buffer.alloc(5 << 20)), ".."), ".");
  const locked = (await rig.convert(zeros, "zip", { options: { password: "a" } })).output;
  const { output } = await rig.convert(locked, "7z", { options: { input_password: "a" } });
  expect(tool("bsdtar", "-tf", output)).toBe("zeros");
  const noise = tarOf(join(written("noise", randomBytes(2 << 20)), ".."), ".");
  for (const target of ["zip", "7z", "tar", "tar.gz"]) {
    await expect(rig.convert(noise, target)).rejects.toThrow("max_output_mb");
  }
});

test.each(["auto", "off"])("a cancel ends the worker's programs, with the sandbox %s", async (sandbox) => {
  const rig = await rigWith({}, sandbox);
  const noise = tarOf(join(written("noise", randomBytes(30 << 20)), ".."), ".");
  const commands = () => tool("ps", "-eww", "-o", "args").split("\n");
  const packing = () => commands().filter((line) => line.includes("-t7z") && line.includes(rig.scratch.root));
  const controller = new AbortController();
  const options = { password: "not-in-arguments" };
  const outcome = failure(rig.convert(noise, "7z", { options, signal: controller.signal }));
  while (packing().length === 0) await Bun.sleep(20);
  expect(packing().join()).not.toContain(options.password);
  controller.abort("cancelled");
  expect(await outcome).toBe("cancelled");
  for (let tries = 0; tries < 20 && packing().length > 0; tries++) await Bun.sleep(50);
  expect(packing()).toEqual([]);
});

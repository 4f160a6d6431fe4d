import { expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { chmodSync, linkSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { FORMATS } from "../../src/catalog/formats";
import { uncompressStart } from "../../src/inspect/type/worker/lzw";
import { engineRig } from "../support/converter";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { tool } from "../support/tools";

const { convert, run, facts } = await engineRig();

const LONG_NAME = "Größe und Übersicht 会議.txt";
const NOISE = randomBytes(100_000);

function written(name, ...parts) {
  const path = join(tempDir(), name);
  writeFileSync(path, Buffer.concat(parts));
  return path;
}

const tree = tempDir();
mkdirSync(join(tree, "sub"));
writeFileSync(join(tree, LONG_NAME), "hello");
writeFileSync(join(tree, "empty"), "");
writeFileSync(join(tree, "sub/noise"), NOISE);
chmodSync(join(tree, "sub/noise"), 0o750);
linkSync(join(tree, "sub/noise"), join(tree, "twin"));

function made(name, command) {
  const path = join(tempDir(), name);
  tool("env", "-C", tree, ...command(path));
  return path;
}

const disc = (...flags) =>
  made("a.iso", (path) => ["genisoimage", "-quiet", "-no-pad", "-input-charset", "utf-8", ...flags, "-o", path, "."]);
const cpio = (format, ...names) => made("a.cpio", (path) => ["bsdtar", `--format=${format}`, "-cPf", path, ...names]);

/** Wipes the marks of ISO 9660, and moves those of UDF to the front. */
function onlyUdf(path) {
  const bytes = readFileSync(path);
  const udfMarks = Buffer.from(bytes.subarray(18 * 2048, 21 * 2048));
  udfMarks.copy(bytes.fill(0, 16 * 2048, 21 * 2048), 16 * 2048);
  return written("a.iso", bytes);
}

const SOURCES = {
  "Rock Ridge": disc("-R", "-J"),
  Joliet: disc("-J"),
  "UDF beside a list of short names": disc("-udf"),
  "UDF alone": onlyUdf(disc("-udf")),
  newc: cpio("newc", "."),
  odc: cpio("odc", "."),
  "binary cpio": cpio("bin", "."),
  cab: made("a.cab", (path) => ["gcab", "-cz", path, LONG_NAME, "empty", "sub", "twin"]),
  "tar.Z": made("a.tar.Z", (path) => ["bsdtar", "-cZf", path, "."]),
};

function extracted(archive) {
  const folder = tempDir();
  tool("tar", "-xpf", archive, "-C", folder);
  return folder;
}

test.each(Object.keys(SOURCES))("%s gives its real names and content, scanned", async (kind) => {
  const scanned = [];
  const scan = async (_, part) => void scanned.push(part.size);
  const { output, warnings } = await convert(SOURCES[kind], "tar.zst", { scan });
  tool("diff", "-r", tree, extracted(output));
  expect(warnings).toEqual([]);
  expect(new Set(scanned)).toEqual(new Set([5, NOISE.length]));
  expect((await facts(SOURCES[kind])).entries).toBe(kind === "cab" ? 4 : 5);
});

test.each(Object.keys(SOURCES))("%s that is cut off is corrupt", async (kind) => {
  const bytes = readFileSync(SOURCES[kind]);
  const cut = written(SOURCES[kind].split("/").pop(), bytes.subarray(0, -50_000));
  await expect(convert(cut, "tar")).rejects.toMatchObject({ code: "corrupt_input" });
});

test("Rock Ridge on a CD-ROM XA gives its real names too", async () => {
  const { output } = await convert(disc("-R", "-XA"), "tar");
  tool("diff", "-r", tree, extracted(output));
});

test.each([[["-hfs"]], [["-hfs", "-part"]]])(
  "a hybrid disc made with %j says that its Mac side is unread",
  async (flags) => {
    const hybrid = made("a.iso", (path) => ["genisoimage", "-quiet", "-J", ...flags, "-o", path, "sub"]);
    expect((await convert(hybrid, "tar")).warnings).toEqual(["entries_dropped"]);
  },
);

test("a symbolic link in UDF is refused as unsupported, and not as damage", async () => {
  const bytes = readFileSync(SOURCES["UDF alone"]);
  const sectors = Array.from({ length: bytes.length / 2048 }, (_, at) => bytes.subarray(at * 2048));
  // The file entry of 5 bytes gets a link's type, and then its two checksums.
  const entry = sectors.find((sector) => sector.readUInt16LE() === 261 && sector.readUInt32LE(56) === 5);
  entry[27] = 12;
  let crc = 0;
  for (const byte of entry.subarray(16, 16 + entry.readUInt16LE(10))) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  entry.writeUInt16LE(crc, 8);
  entry[4] = entry.subarray(0, 16).reduce((sum, byte) => sum + byte, -entry[4]);
  await expect(convert(written("a.iso", bytes), "tar")).rejects.toMatchObject({ code: "unsupported_input" });
});

test("each is known by its content alone", async () => {
  const singles = ["bz2", "xz", "zst", "z"];
  const paths = [...Object.values(SOURCES), ...singles.map(samplePath)];
  const files = paths.map((path, at) => ({ path, name: String(at) }));
  const { outputs } = await run(files, [{ op: "pack", to: "tar" }, { op: "unpack" }]);
  const expected = ["iso", "iso", "iso", "iso", "cpio", "cpio", "cpio", "cab", "tar.Z", ...singles];
  expect(outputs.map(({ mime }) => mime)).toEqual(expected.map((id) => FORMATS[id].mime));
});

test.each(["bz2", "xz", "zst", "z"])("a plain %s is one file, named after the upload", async (id) => {
  const { outputs } = await run([{ path: samplePath(id), name: `a.txt.${id.toUpperCase()}` }], [{ op: "unpack" }]);
  expect(outputs.map(({ name, path }) => [name, readFileSync(path, "utf8")])).toEqual([
    ["a.txt", "Quarterly report\n"],
  ]);
});

test("a cpio keeps modes, links and odd names, and says what it leaves out", async () => {
  const folder = tempDir();
  symlinkSync("sub/noise", join(folder, "link"));
  tool("mkfifo", join(folder, "pipe"));
  writeFileSync(join(folder, "two\nlines"), "");
  writeFileSync(Buffer.from(`${folder}/Gr\xf6\xdfe.txt`, "latin1"), "");
  const first = readFileSync(cpio("newc", "sub", "twin", "-C", folder, "."));
  const { output, warnings } = await convert(written("a.cpio", first, Bun.gzipSync("more")), "tar.xz");
  expect(warnings.toSorted()).toEqual(["entries_dropped", "trailing_data_dropped"]);
  const result = extracted(output);
  expect(statSync(join(result, "link")).mode & 0o777).toBe(0o750);
  for (const name of ["two\nlines", "Größe.txt"]) expect(statSync(join(result, name)).size).toBe(0);
});

test("a cpio without its end, a path that leaves it, and one of a set of cabinets are refused", async () => {
  const whole = readFileSync(cpio("newc", "empty", LONG_NAME));
  const endless = written("a.cpio", whole.subarray(0, whole.lastIndexOf("070701")));
  await expect(convert(endless, "tar")).rejects.toMatchObject({ code: "corrupt_input" });
  await expect(convert(cpio("newc", "sub/../empty"), "tar")).rejects.toMatchObject({ code: "unsafe_input" });
  const part = readFileSync(SOURCES.cab);
  part[30] |= 2;
  await expect(convert(written("a.cab", part), "tar")).rejects.toThrow("one part of a split archive");
});

test("the limits hold for each reader", async () => {
  const strict = await engineRig({ workers: { archive: { max_entries: 2, max_unpacked_mb: 1 } } });
  for (const kind of ["Rock Ridge", "UDF alone", "newc", "cab"]) {
    await expect(strict.convert(SOURCES[kind], "tar")).rejects.toThrow("max_entries");
  }
  const bomb = written("a.zst", Bun.zstdCompressSync(Buffer.alloc(3_000_000)));
  await expect(strict.convert(bomb, "tar")).rejects.toThrow("max_unpacked_mb");
});

test("the start of a .Z file is read as compress wrote it", () => {
  const contents = fc.oneof(
    fc.uint8Array({ minLength: 600, maxLength: 700 }),
    fc.uint8Array({ minLength: 600, maxLength: 700, max: 2 }),
  );
  const property = fc.property(contents, (content) => {
    const packed = made("a.Z", (path) => ["bsdtar", "--format=raw", "-cZf", path, written("content", content)]);
    expect([...uncompressStart(readFileSync(packed), 512).subarray(0, 512)]).toEqual([...content.subarray(0, 512)]);
  });
  fc.assert(property, { seed: 16, numRuns: 12 });
});

import { expect, test } from "bun:test";
import { linkSync, mkdirSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { unpackedList } from "../../src/engines/archive/names";
import { engineRig } from "../support/converter";
import { inputPath, tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { tool } from "../support/tools";

const launched = [];
const { run, convert, facts } = await engineRig({ onStart: ({ command }) => launched.push(command.at(-1)) });
const UNPACK = { op: "unpack" };

/** Each file holds its own name, unless `contents` says otherwise. */
function folderOf(names, contents = {}) {
  const folder = tempDir();
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents[name] ?? name);
  }
  return folder;
}

function tarOf(folder, ...args) {
  const path = join(tempDir(), "in.tar");
  tool("tar", "-cf", path, "-C", folder, ...(args.length > 0 ? args : ["."]));
  return path;
}

const contentsOf = ({ outputs }) => outputs.map(({ name, path }) => [name, readFileSync(path, "utf8")]);

test.each(["zip", "7z", "tar", "tar.gz", "tar.bz2"])("a %s gives its files in natural order, scanned", async (to) => {
  const names = ["a.txt", "a 2.txt", "B.txt", "ch2/9.txt", "ch2/10.txt", "ch2 notes.txt", "ch10/1.txt", "表.txt"];
  const { output } = await convert(tarOf(folderOf(names), ...names.toReversed()), to);
  const scanned = [];
  const result = await run([output], [UNPACK], { scan: async (path) => scanned.push(readFileSync(path, "utf8")) });
  expect(contentsOf(result)).toEqual(names.map((name) => [name, name]));
  expect(scanned).toEqual(names);
  expect(result.warnings).toEqual([]);
  expect(result.outputs.filter(({ path }) => !/\/files\/\d+\.txt$/.test(path))).toEqual([]);
  const entries = tool("bsdtar", "-tf", output).split("\n").length;
  expect(await facts(output)).toEqual({ format: to, entries, encrypted: false });
});

test.each(["rar", "gz", "tar.xz", "tar.zst"])("unpacks a %s, and counts its entries", async (format) => {
  const path = samplePath(format);
  const expected = format === "gz" ? tool("gzip", "-dc", path) : tool("bsdtar", "-xOf", path);
  const contents = contentsOf(await run([path], [UNPACK])).map(([, content]) => content);
  expect(contents.join("").trim()).toHaveLength(expected.length);
  const listed = format === "gz" ? ["one"] : tool("bsdtar", "-tf", path).split("\n");
  expect((await facts(path)).entries).toBe(listed.filter((name) => name !== "./").length);
});

test("the server starts only workers, and they start the programs", async () => {
  await run([samplePath("tar.bz2")], [UNPACK, { op: "pack", to: "7z" }]);
  expect(launched).toContain("archive-worker");
  expect(launched.filter((last) => ["-dc", "-c", ".", "@-"].includes(last))).toEqual([]);
});

test("a zip from a Mac converts, without the system's own files", async () => {
  const names = ["p/1.png", "p/.DS_Store", "p/._1.png", "__MACOSX/p/._1.png", "p/Thumbs.db"];
  const folder = folderOf(names, { "p/1.png": readFileSync(samplePath("png")) });
  const zip = (await convert(tarOf(folder), "zip")).output;
  const { outputs, warnings, messages } = await run([zip], [UNPACK, { op: "convert", to: "webp" }]);
  expect(outputs.map(({ name }) => name)).toEqual(["p/1.webp"]);
  expect(warnings).toEqual(["system_files_dropped"]);
  expect(messages[0]).toEndWith(": 4.");
});

test("unpack then merge makes one PDF of a Mac's zip of PDFs", async () => {
  const pdf = readFileSync(inputPath("report.pdf"));
  const folder = folderOf(["1.pdf", "2.pdf", "__MACOSX/._1.pdf"], { "1.pdf": pdf, "2.pdf": pdf });
  const { output } = await run([(await convert(tarOf(folder), "zip")).output], [UNPACK, { op: "merge" }]);
  const pages = (path) => Number(tool("qpdf", "--show-npages", path));
  expect(pages(output)).toBe(2 * pages(inputPath("report.pdf")));
});

test("a hard link is a file, and other links and FIFOs are dropped", async () => {
  const folder = folderOf(["._first"]);
  linkSync(join(folder, "._first"), join(folder, "twin"));
  symlinkSync("twin", join(folder, "link"));
  tool("mkfifo", join(folder, "pipe"));
  const result = await run([tarOf(folder, "._first", "twin", "link", "pipe")], [UNPACK]);
  expect(contentsOf(result)).toEqual([["twin", "._first"]]);
  expect(result.warnings).toEqual(["entries_dropped", "system_files_dropped"]);
  expect(result.messages[0]).toEndWith(": 2.");
});

test("files of the same name are all kept", async () => {
  const tar = tarOf(folderOf(["a.txt", "b.txt"]), "--transform=s,b,a,", "a.txt", "b.txt");
  const result = await run([tar], [UNPACK]);
  expect(Object.fromEntries(contentsOf(result))).toEqual({ "a.txt": "a.txt", "a (2).txt": "b.txt" });
  expect(result.warnings).toEqual(["duplicate_names"]);
});

test("empty files, sparse files and times survive unpack and pack", async () => {
  const folder = folderOf(["empty.txt", "d/empty.pdf", "holes"], { "empty.txt": "", "d/empty.pdf": "" });
  truncateSync(join(folder, "holes"), 1 << 20);
  tool("touch", "-d", "2020-02-02 12:00 UTC", join(folder, "holes"));
  const { output } = await run([tarOf(folder, "-S", ".")], [UNPACK, { op: "pack", to: "tar.gz" }]);
  const back = tempDir();
  tool("tar", "-xf", output, "-C", back);
  tool("diff", "-r", folder, back);
  expect(statSync(join(back, "holes")).mtime.toISOString()).toBe("2020-02-02T12:00:00.000Z");
});

test.each(["zip", "7z"])("a locked %s needs its password", async (to) => {
  const { output } = await convert(tarOf(folderOf(["a"])), to, { options: { password: "sésame" } });
  await expect(run([output], [UNPACK])).rejects.toMatchObject({ code: "password_required" });
  await expect(run([output], [{ ...UNPACK, input_password: "no" }])).rejects.toMatchObject({ code: "wrong_password" });
  expect(contentsOf(await run([output], [{ ...UNPACK, input_password: "sésame" }]))).toEqual([["a", "a"]]);
  expect(await facts(output)).toEqual({ format: to, encrypted: true, ...(to === "zip" ? { entries: 1 } : {}) });
});

test("name_encoding applies", async () => {
  const { outputs } = await run([inputPath("japanese-names.zip")], [{ ...UNPACK, name_encoding: "cp932" }]);
  expect(outputs[0].name).toBe("表示.txt");
});

test("refuses an archive without files, a path that leaves it, and a file that is no archive", async () => {
  for (const names of [[], [".DS_Store"]]) {
    await expect(run([tarOf(folderOf(names))], [UNPACK])).rejects.toMatchObject({ code: "nothing_to_convert" });
  }
  const leaving = tarOf(folderOf(["a"]), "-P", "--transform=s,a,../a,", "a");
  await expect(run([leaving], [UNPACK])).rejects.toMatchObject({ code: "unsafe_input" });
  await expect(run([samplePath("png")], [UNPACK])).rejects.toMatchObject({ code: "not_applicable" });
});

test("limits hold while unpacking, and count the copies of hard links", async () => {
  const many = join(tempDir(), "many.zip");
  const entries = Array.from({ length: 10_001 }, (_, number) => [`f${number}`, new Uint8Array()]);
  writeFileSync(many, zipSync(Object.fromEntries(entries), { level: 0 }));
  await expect(run([many], [UNPACK])).rejects.toThrow("holds more than 10,000 files");

  const small = await engineRig({ workers: { archive: { max_entries: 5, max_unpacked_mb: 1 } } });
  await expect(small.run([many], [UNPACK])).rejects.toThrow("max_entries");
  const folder = folderOf(["a"], { a: Buffer.alloc(700_000) });
  linkSync(join(folder, "a"), join(folder, "b"));
  await expect(small.run([tarOf(folder)], [UNPACK])).rejects.toThrow("max_unpacked_mb");
});

test("the archives inside one input share its limit on size, and separate inputs do not", async () => {
  const small = await engineRig({ workers: { archive: { max_unpacked_mb: 1 } } });
  const inner = zipSync({ "a.txt": Buffer.alloc(700_000, "a") });
  const folder = folderOf(["1.zip", "2.zip"], { "1.zip": inner, "2.zip": inner });
  await expect(small.run([tarOf(folder)], [UNPACK, UNPACK])).rejects.toThrow(/"2.zip".*max_unpacked_mb/);
  const { outputs } = await small.run([join(folder, "1.zip"), join(folder, "2.zip")], [UNPACK]);
  expect(outputs.map(({ name }) => name)).toEqual(["a.txt", "a (2).txt"]);
});

test("any names become distinct paths that stay inside their folder", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "A", "1", "01", ".", "/", "\\", "\n", " (2)"), maxLength: 6 });
  const property = fc.property(fc.array(name, { maxLength: 20 }), (names) => {
    const files = unpackedList(names, () => {});
    expect(files.map(({ position }) => position).sort((a, b) => a - b)).toEqual([...names.keys()]);
    expect(new Set(files.map((file) => file.name)).size).toBe(names.length);
    for (const file of files) {
      expect(file.name).not.toMatch(/(^|\/)\.{0,2}(\/|$)|[\\\n]/);
      expect(files.some((other) => other.name.startsWith(`${file.name}/`))).toBe(false);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { fullCatalog } from "../../src/catalog/catalog";
import { FORMATS } from "../../src/catalog/formats";
import { whyMismatched } from "../../src/catalog/formats/unconvertible";
import { tempDir } from "../support/folders";
import { samplePath } from "../support/samples";
import { SEVEN_ZIP, tool } from "../support/tools";
import { detectorRig } from "./rig";

const { detectType } = await detectorRig();

const ANY = "application/octet-stream";
const sample = (id) => readFileSync(samplePath(id));
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
const zipOf = (name) => zipSync({ [name]: Buffer.from("hello") });

function detect(bytes, name, declared = ANY) {
  const read = async (offset, length) => bytes.subarray(offset, offset + length);
  return detectType({ size: bytes.length, read }, declared, name);
}

/** Checks the refusals of a finalize, a conversion and two kinds of step. */
async function expectCause(bytes, name, cause) {
  const { mime } = await detect(bytes, name);
  const catalog = fullCatalog();
  expect(() => catalog.accept({ sourceMime: mime, sourceName: name, target: "pdf" }, true)).toThrow(cause);
  for (const step of [{ op: "convert", to: "pdf" }, { op: "merge" }]) {
    expect(() => catalog.acceptSteps([step], [{ name, mime }], true)).toThrow(cause);
  }
  expect(whyMismatched(mime, name, ANY)).toMatch(cause);
}

function renamedStream(from, to) {
  const bytes = sample("doc");
  Buffer.from(`${to}\0`, "utf16le").copy(bytes, bytes.lastIndexOf(Buffer.from(from, "utf16le")));
  return bytes;
}

test.each([
  ["a.txt", /NUL/, () => joined("one\0two\0three\n")],
  ["a.png", /name promises png.*start is damaged/, () => sample("png").fill(0, 0, 16)],
  ["a.docx", /name promises docx/, () => sample("docx").fill(0, 0, 64)],
  ["a.bin", /not of any type/, () => joined("\x01\x02\x03\x04\x05\x06\x10\x11\x12")],
  ["a.msi", /compound file.*installer/, () => renamedStream("WordDocument", "Other")],
  ["locked", /locked Office/, () => renamedStream("WordDocument", "EncryptedPackage")],
])("%s is refused with its cause", (name, cause, content) => expectCause(content(), name, cause));

test.each(["7z", "zip"])("each numbered part of a %s is named as such", async (kind) => {
  const folder = tempDir();
  const size = Math.ceil(sample("mp3").length / 3);
  tool(SEVEN_ZIP, "a", "-mx0", `-v${size}b`, join(folder, `a.${kind}`), samplePath("mp3"), samplePath("png"));
  const names = readdirSync(folder).sort();
  for (const name of [names[0], names.at(-1)]) {
    const bytes = readFileSync(join(folder, name));
    await expectCause(bytes, name, /part of a split archive/);
    expect((await detect(bytes, name, FORMATS[kind].mime)).matches).toBe(true);
  }
  expect((await detect(sample(kind), `whole.${kind}.001`)).mime).toBe(FORMATS[kind].mime);
});

test("a locked package is not taken for the stand-in that it holds", async () => {
  const locked = renamedStream("1Table", "EncryptedPackage");
  for (const declared of [FORMATS.docx.mime, FORMATS.doc.mime, ANY]) {
    expect(await detect(locked, "upload", declared)).toEqual({ mime: FORMATS.docx.mime, matches: true });
  }
});

const WINDOWS_STUB = joined("MZ\x90\0\x03\0", Buffer.alloc(70_000));

test.each([
  ["setup.exe", "application/x-msdownload", WINDOWS_STUB],
  ["setup", "application/x-executable", readFileSync("/bin/true")],
  ["setup.sh", "application/x-sh", '#!/bin/sh\nexec unzip "$0"\n'],
])("%s with a zip after it is a zip", async (name, programType, stub) => {
  for (const declared of [programType, "application/zip", ANY]) {
    expect(await detect(joined(stub, sample("zip")), name, declared)).toEqual({
      mime: "application/zip",
      matches: true,
    });
  }
});

test.each([
  ["a program", () => WINDOWS_STUB],
  ["a program that holds a zip's mark", () => joined(WINDOWS_STUB, "PK\x05\x06", Buffer.alloc(18))],
  ["a Java program", () => joined(WINDOWS_STUB, zipOf("META-INF/MANIFEST.MF"))],
  ["a Python program", () => joined("#!/usr/bin/python3\n", zipOf("__main__.py"))],
  ["a picture with a zip after it", () => joined(sample("png"), sample("zip"))],
])("%s is no zip", async (_, content) => {
  expect((await detect(content(), "upload")).mime).not.toBe("application/zip");
});

test.each([
  ["image/x-tga", joined("\0\0\x02", Buffer.alloc(9), "\x02\0\x01\0\x18\0", "\0\0\xff\0\0\xff")],
  ["application/x-lotus-wks", joined("\0\0\x02\0\x04\x04", sample("wk1").subarray(6))],
  [ANY, joined("\0\0\x01\0", Buffer.alloc(60, 1))],
  [ANY, joined("BM", Buffer.alloc(60, 1))],
  ["image/png", joined("\x89PNG\r\n\x1a\n\0\0\0\x04CgBI", Buffer.alloc(8), sample("png").subarray(8))],
])("a header decides for %s where a mark misleads", async (mime, bytes) => {
  expect((await detect(bytes, "upload")).mime).toBe(mime);
});

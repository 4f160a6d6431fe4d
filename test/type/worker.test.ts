import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { zipSync } from "fflate";
import { FORMATS } from "../../src/catalog/formats";
import { DETECTED_IDS, samplePath } from "../support/samples";
import { detectorRig } from "./rig";

const ANY = "application/octet-stream";
const MB = 2 ** 20;
const sourceOf = (bytes) => ({
  size: bytes.length,
  read: async (offset, length) => bytes.subarray(offset, offset + length),
});
const sample = (id) => sourceOf(readFileSync(samplePath(id)));
const answering = (script) => (launch) => ({ ...launch, command: ["sh", "-c", script] });

const NEEDS_WORKER = ["zip-mimetype", "ooxml-part", "ole-stream", "xml-root", "flat-odf", "compressed-tar"];
// Pages, Numbers and Keynote files are zips too.
const CONTAINERS = ["zip", "gz", "bz2", "xz", "zst", "z", "pages", "numbers", "key"];
const PARSED = DETECTED_IDS.filter((id) => NEEDS_WORKER.includes(FORMATS[id].signature.by) || CONTAINERS.includes(id));

test("a type that marks or plain text tell starts no worker", async () => {
  const { detectType, workers } = await detectorRig();
  for (const id of DETECTED_IDS.filter((id) => !PARSED.includes(id))) {
    expect((await detectType(sample(id), ANY, `a.${id}`)).mime).toBe(FORMATS[id].mime);
    expect(workers, id).toHaveLength(0);
  }
});

test("200 files at once all get their type from a few workers", async () => {
  const { detectType, workers } = await detectorRig();
  const ids = Array.from({ length: 200 }, (_, index) => PARSED[index % PARSED.length]);
  const found = await Promise.all(ids.map((id) => detectType(sample(id), ANY, "upload")));
  expect(found.map(({ mime }) => mime)).toEqual(ids.map((id) => FORMATS[id].mime));
  expect(workers.length).toBeLessThanOrEqual(4);
});

test("files whose storage stalls hold no worker", async () => {
  const { detectType } = await detectorRig();
  const zip = zipSync({ big: [new Uint8Array(MB), { level: 0 }] });
  const resumed = Promise.withResolvers();
  async function read(offset, length) {
    if (offset > 0) await resumed.promise;
    return zip.subarray(offset, offset + length);
  }
  const stalled = Array.from({ length: 8 }, () => detectType({ size: zip.length, read }, ANY, "a"));
  expect((await detectType(sample("docx"), ANY, "a")).mime).toBe(FORMATS.docx.mime);
  resumed.resolve();
  for (const { mime } of await Promise.all(stalled)) expect(mime).toBe(FORMATS.zip.mime);
});

test("of a docx of 2 GB, only the two ends are read", async () => {
  const { detectType } = await detectorRig();
  const docx = readFileSync(samplePath("docx"));
  const directoryStart = docx.readUInt32LE(docx.length - 6);
  const gap = 2000 * MB;
  docx.writeUInt32LE(directoryStart + gap, docx.length - 6);
  let bytesRead = 0;
  async function read(offset, length) {
    bytesRead += length;
    return Uint8Array.from({ length }, (_, index) => {
      const at = offset + index;
      if (at < directoryStart) return docx[at];
      return at < directoryStart + gap ? 0 : docx[at - gap];
    });
  }
  expect((await detectType({ size: docx.length + gap, read }, ANY, "a")).mime).toBe(FORMATS.docx.mime);
  expect(bytesRead).toBeLessThan(140_000);
});

test("a main part is found at the end of a directory of 30,000 entries", async () => {
  const { detectType } = await detectorRig();
  const media = Array.from({ length: 30_000 }, (_, index) => `word/media/image${index}.png`);
  const names = [...media, "word/document.xml", "[Content_Types].xml"];
  const zip = zipSync(Object.fromEntries(names.map((name) => [name, new Uint8Array()])), { level: 0 });
  expect((await detectType(sourceOf(zip), ANY, "a")).mime).toBe(FORMATS.docx.mime);
});

test("a gzip behind a byte order mark is looked into by the worker only", async () => {
  const { detectType, workers } = await detectorRig();
  const bytes = Buffer.concat([Buffer.from("\ufeff"), readFileSync(samplePath("gz"))]);
  expect((await detectType(sourceOf(bytes), ANY, "a")).mime).toBe(FORMATS.gz.mime);
  expect(workers).toHaveLength(1);
});

test("a worker that dies on a request is replaced, and the type is still right", async () => {
  const dying = answering("read request; kill -9 $$");
  const { detectType, workers } = await detectorRig((launch, index) => (index === 0 ? dying(launch) : launch));
  expect(await detectType(sample("xlsx"), ANY, "a.docx")).toEqual({ mime: FORMATS.xlsx.mime, matches: true });
  expect(workers).toHaveLength(2);
});

test.each([
  ["always die", "read request; kill -9 $$"],
  ["name no type", `while read request; do echo '{"result":{"answer":"constructor"}}'; done`],
  ["ask for the whole file", `while read request; do echo '{"result":{"needs":{"offset":1,"length":1e9}}}'; done`],
])("workers that %s give an error, and never the claimed type", async (_, script) => {
  const { detectType } = await detectorRig(answering(script));
  const { read } = sample("docx");
  const detection = detectType({ size: 2000 * MB, read }, FORMATS.docx.mime, "a.docx");
  await expect(detection).rejects.toMatchObject({ code: "internal_error" });
});

import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { readZipEntry, zipEntries } from "../../src/readers/zip";

const sourceOf = (bytes) => ({
  size: bytes.length,
  read: async (offset, length) => bytes.subarray(offset, offset + length),
});
const list = (bytes) => Array.fromAsync(zipEntries(sourceOf(bytes)));
const directoryOf = (zip) => zip.indexOf("PK\x01\x02");

const LONG = Buffer.from(Array.from({ length: 200_000 }, (_, index) => Bun.hash(`${index}`).toString(36)).join(""));
const sample = () => Buffer.from(zipSync({ "a.txt": [Buffer.from("stored"), { level: 0 }], "é/long.txt": LONG }));

test.each([
  ["as written", (zip) => zip],
  ["with bytes after it", (zip) => Buffer.concat([zip, Buffer.alloc(300)])],
  ["with bytes before it", (zip) => Buffer.concat([Buffer.alloc(300, "x"), zip])],
  ["with a wrong count of entries", (zip) => zip.fill(0, zip.length - 14, zip.length - 10)],
])("a zip %s is listed and read", async (_, change) => {
  const entries = await list(change(sample()));
  expect(entries.map(({ name, unicodeName, method, size }) => [name, unicodeName, method, size])).toEqual([
    ["a.txt", undefined, 0, 6],
    ["é/long.txt", "é/long.txt", 8, LONG.length],
  ]);
  expect((await readZipEntry(entries[0])).toString()).toBe("stored");
  expect((await readZipEntry(entries[1])).equals(LONG)).toBe(true);
});

test("an empty zip has no entries", async () => {
  expect(await list(zipSync({}))).toEqual([]);
});

test("an entry with strong encryption is listed as encrypted", async () => {
  const zip = sample();
  zip[directoryOf(zip) + 8] |= 0x41;
  expect((await list(zip)).map(({ encrypted }) => encrypted)).toEqual([true, false]);
});

test("an extra field with a wrong length does not hide the entries", async () => {
  const zip = Buffer.from(zipSync({ a: [Buffer.from("a"), { extra: { 7: Buffer.from("seven") } }], b: LONG }));
  zip.writeUInt16LE(999, zip.lastIndexOf("seven") - 2);
  const entries = await list(zip);
  expect(entries.map(({ name }) => name)).toEqual(["a", "b"]);
  expect(entries[0].extraFields.get(7).toString()).toBe("seven");
});

test("reading can stop early", async () => {
  const [, long] = await list(sample());
  for await (const chunk of long.content()) {
    expect(chunk.equals(LONG.subarray(0, chunk.length))).toBe(true);
    break;
  }
});

test("content that is longer than the directory says is refused", async () => {
  const zip = Buffer.from(zipSync({ bomb: new Uint8Array(1_000_000) }));
  zip.writeUInt32LE(100, directoryOf(zip) + 24);
  const [bomb] = await list(zip);
  await expect(readZipEntry(bomb)).rejects.toMatchObject({ code: "corrupt_input" });
});

test("a zip with any byte changed or cut off is read, or refused as corrupt", async () => {
  const whole = Buffer.from(zipSync({ a: Buffer.alloc(400, "abc"), b: [Buffer.from("b"), { level: 0 }] }));
  const place = fc.nat(whole.length - 1);
  const property = fc.asyncProperty(place, fc.nat(255), fc.boolean(), async (at, byte, cut) => {
    const zip = cut ? whole.subarray(0, at) : Buffer.from(whole).fill(byte, at, at + 1);
    try {
      for (const entry of await list(zip)) expect((await readZipEntry(entry)).length).toBe(entry.size);
    } catch (error) {
      expect(error.code).toBe("corrupt_input");
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

import { expect, test } from "bun:test";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { ConvertdError } from "../../src/core/errors";
import { readForm } from "../../src/http/form";
import { PNG, refused } from "../support/client";
import { tempDir } from "../support/folders";
import { startService } from "../support/service";

function openFiles(pid, folder) {
  const targets = readdirSync(`/proc/${pid}/fd`).map((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      return "";
    }
  });
  return targets.filter((target) => target.startsWith(folder));
}

function encode(parts) {
  const encoded = parts.flatMap(({ part, bytes }, index) => [
    Buffer.from(`--edge\r\nContent-Disposition: form-data; name="${part}"; filename="in/${index}.bin"\r\n\r\n`),
    bytes,
    Buffer.from("\r\n"),
  ]);
  return Buffer.concat([...encoded, Buffer.from("--edge--\r\n")]);
}

function requestOf(body, chunkSize) {
  async function* chunks() {
    for (let offset = 0; offset < body.length; offset += chunkSize) yield body.subarray(offset, offset + chunkSize);
  }
  const headers = new Headers({ "content-type": "multipart/form-data; boundary=edge", "idempotency-key": "once" });
  return { headers, body: chunks() };
}

const LIMIT = 150_000;
const RULES = {
  maxFiles: 10,
  checkPart(part) {
    if (part === "stray") throw new ConvertdError("invalid_request", "A stray part.");
  },
  checkSize({ size }) {
    if (size > LIMIT) throw new ConvertdError("file_too_large", "Too large.");
  },
};

test("however a form is cut into chunks, it is read whole or refused for its first fault, and no file stays open", async () => {
  const part = fc.record({
    part: fc.constantFrom("file", "file", "file", "asset", "asset", "stray"),
    bytes: fc.constantFrom(0, 1, 900, 900, 70_000, LIMIT, LIMIT + 1).map((size) => Buffer.alloc(size, "\r\n--edg")),
  });
  const property = fc.asyncProperty(
    fc.array(part, { minLength: 1, maxLength: 6 }),
    fc.constantFrom(777, 16_384, 65_536, 2 ** 21),
    fc.option(fc.double({ min: 0, max: 0.85, noNaN: true }), { freq: 2 }),
    async (parts, chunkSize, cutAt) => {
      const folder = tempDir("form");
      const whole = encode(parts);
      const body = cutAt === null ? whole : whole.subarray(0, whole.length * cutAt);
      const outcome = await readForm(requestOf(body, chunkSize), folder, RULES).catch((error) => error);
      expect(openFiles(process.pid, folder)).toEqual([]);
      const fault = parts.find(({ part, bytes }) => part === "stray" || bytes.length > LIMIT);
      if (cutAt !== null) return void expect(outcome).toBeInstanceOf(ConvertdError);
      if (fault) return void expect(outcome.message).toBe(fault.part === "stray" ? "A stray part." : "Too large.");
      expect(outcome.files.map(({ part, path }) => ({ part, bytes: readFileSync(path) }))).toEqual(parts);
      expect(outcome.files[0]).toMatchObject({
        name: "0.bin",
        fullName: "in/0.bin",
        size: parts[0].bytes.length,
        sha256: Bun.SHA256.hash(parts[0].bytes, "hex"),
      });
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 200 });
});

test("a refused part before a large file is answered, and leaves no folder and no open file", async () => {
  await using service = await startService();
  const form = new FormData();
  form.append("options", new Blob(["{}"]), "options.json");
  form.append("target_format", "webp");
  form.append("file", new Blob([PNG.bytes, Buffer.alloc(2 ** 23)]), "big.png");
  for (let round = 0; round < 5; round++)
    refused(await service.admin().post("/v2/convert", form), 400, "invalid_request");
  const scratch = join(service.dataDir, "scratch");
  expect(readdirSync(scratch).filter((name) => name.startsWith("form"))).toEqual([]);
  expect(openFiles(service.pid(), join(scratch, "form"))).toEqual([]);
});

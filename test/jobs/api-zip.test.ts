import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createPacer, paceFor } from "../../src/core/pacer";
import { nestedEntry, zipResponse } from "../../src/http/downloads";
import { tempDir } from "../support/folders";
import { tool } from "../support/tools";

/** A zip of files that exist only as they are read, and the count of those that have been opened. */
async function zipOf(names, sizeBytes, bytesOf) {
  const storage = {
    opened: 0,
    open: (key) => ({
      async read() {
        storage.opened++;
        return bytesOf(key);
      },
    }),
  };
  const entries = names.map((name, storageKey) => nestedEntry({ name, storageKey, sizeBytes, createdAt: Date.now() }));
  return {
    storage,
    response: await zipResponse({ storage, pacer: createPacer(paceFor(2)) }, entries, "all.zip"),
  };
}

async function unzipped(response) {
  const path = join(tempDir("zip"), "all.zip");
  writeFileSync(path, await response.bytes());
  return { names: tool("bsdtar", "-tf", path).split("\n"), text: tool("bsdtar", "-xOf", path) };
}

test("10,000 outputs of one name all arrive, in order and under names of their own", async () => {
  const textOf = (key) => `${key},`.padStart(5, "0");
  const { response } = await zipOf(Array(10_000).fill("page.txt"), 5, (key) => Buffer.from(textOf(key)));
  const { names, text } = await unzipped(response);
  expect(new Set(names).size).toBe(10_000);
  expect(text).toBe(names.map((_, index) => textOf(index)).join(""));
});

test("names keep their folders, and can neither leave the zip nor overwrite each other", async () => {
  const given = ["a/b.txt", "A/B.txt", "a/b (2).txt", "/etc/../c", "C:\\d.txt"];
  const { names } = await unzipped((await zipOf(given, 1, () => Buffer.from("x"))).response);
  expect(names).toEqual(["a/b.txt", "A/B (2).txt", "a/b (2) (2).txt", "etc/download/c", "C__d.txt"]);
});

test("files are read no faster than the client takes them", async () => {
  const { storage, response } = await zipOf(Array(10_000).fill("a.bin"), 20_000, () => Buffer.alloc(20_000));
  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => response });
  const client = Bun.spawn(["curl", "-s", "--limit-rate", "1k", "--max-time", "2", "-o", "/dev/null", server.url.href]);
  await client.exited;
  expect(storage.opened).toBeWithin(1, 2000);
});

test("a file that cannot be read fails the zip", async () => {
  const { response } = await zipOf(["a", "b", "c"], 1, (key) => {
    if (key === 1) throw new Error("The store is down.");
    return Buffer.from("x");
  });
  await expect(response.bytes()).rejects.toThrow("The store is down.");
});

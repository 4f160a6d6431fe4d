import { expect, test } from "bun:test";
import { zipSync } from "fflate";
import { createTypeDetector } from "../../src/inspect/type";
import { openSandbox } from "../../src/system/sandbox";
import { openScratch } from "../../src/system/scratch";
import { tempDir } from "../support/folders";

test("one account's burst does not keep another's file from the type workers", async () => {
  const place = { sandbox: await openSandbox("auto", []), scratch: await openScratch(tempDir("scratch")) };
  await using detector = createTypeDetector(async () => place);
  const zip = zipSync({ "a.txt": Buffer.from("words") });
  const source = { size: zip.length, read: async (start, length) => zip.subarray(start, start + length) };
  const started = [];
  const hangUp = new AbortController();
  const detect = (accountId, leave) =>
    detector.detectType(source, "application/zip", "a.zip", {
      accountId,
      leave,
      onStart: () => started.push(accountId),
    });

  const burst = Promise.allSettled(Array.from({ length: 50 }, () => detect("heavy", hangUp.signal)));
  expect((await detect("light")).mime).toBe("application/zip");
  hangUp.abort();
  await burst;
  expect(started.indexOf("light")).toBeLessThanOrEqual(4);
});

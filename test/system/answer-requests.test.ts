import { expect, test } from "bun:test";
import { join } from "node:path";

test("a worker's unforeseen error is the cause, and not the message", () => {
  const source = JSON.stringify(join(import.meta.dir, "../../src/system/answer-requests.ts"));
  const script = `await require(${source}).answerRequests(async () => { throw new TypeError("dict.lookup is null"); })`;
  const { stdout } = Bun.spawnSync([process.execPath, "-e", script], { stdin: Buffer.from("{}\n") });
  const { error } = JSON.parse(stdout.toString().trim().split("\n").at(-1));
  expect(error).toEqual({
    code: "engine_failed",
    message: "The engine failed on this file.",
    cause: "dict.lookup is null",
  });
});

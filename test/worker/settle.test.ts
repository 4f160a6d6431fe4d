import { expect, test } from "bun:test";
import { ConvertdError } from "../../src/core/errors";
import { HOUR_MS } from "../../src/core/units";
import { createVault } from "../../src/core/vault";
import { judge } from "../../src/worker/settle";

const after = (code, job, now = 0) =>
  judge({ attempts: 1, outageSince: null, ...job }, new ConvertdError(code, "why"), now);

test("a crash is retried with growing pauses, three attempts in all", () => {
  const [first, second] = [1, 2].map((attempts) => after("engine_failed", { attempts }).release);
  expect([first.counts, second.runAt > first.runAt]).toEqual([true, true]);
  expect(after("engine_failed", { attempts: 3 })).toEqual({ fail: { code: "engine_failed", message: "why" } });
});

test.each(["corrupt_input", "limit_exceeded", "timeout", "scan_incomplete"])("%s is final", (code) => {
  expect(after(code).fail.code).toBe(code);
});

test.each(["storage_unavailable", "scanner_unavailable"])("%s is waited out for an hour, using no attempt", (code) => {
  expect(after(code, { attempts: 3 }, 7).release).toMatchObject({ counts: false, outageSince: 7 });
  expect(after(code, { outageSince: 7 }, HOUR_MS).release.outageSince).toBe(7);
  expect(after(code, { outageSince: 7 }, HOUR_MS + 7).fail.code).toBe(code);
});

test("a sealed password opens only for its own conversion and secret", () => {
  const sealed = createVault("one").seal({ password: "hunter2" }, "a");
  expect(Buffer.from(sealed, "base64").includes("hunter2")).toBe(false);
  expect(createVault("one").open(sealed, "a")).toEqual({ password: "hunter2" });
  expect(() => createVault("one").open(sealed, "b")).toThrow(ConvertdError);
  expect(() => createVault("two").open(sealed, "a")).toThrow(ConvertdError);
});

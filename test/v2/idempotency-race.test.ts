import { expect, test } from "bun:test";
import { ok, refused } from "../support/client";
import { startService } from "../support/service";

test("simultaneous repeats reserve one upload between them", async () => {
  await using service = await startService({ toml: "[limits]\nopen_uploads = 2" });
  const user = await service.user();
  const request = { filename: "a.png", size: 10, mime: "image/png" };
  const presign = (key) => user.post("/v2/files/presign-upload", request, { "idempotency-key": key });
  const replies = await Promise.all(Array.from({ length: 20 }, () => presign("same")));
  expect(new Set(replies.map((reply) => ok(reply).file_id)).size).toBe(1);
  ok(await presign("second"));
  refused(await presign("third"), 429, "too_many_uploads");
});

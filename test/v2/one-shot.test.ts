import { describe, expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MARKER, sharedClamd } from "../support/clamd";
import { fileAt, formOf, ok, order, PNG, refused } from "../support/client";
import { inputPath, tempDir } from "../support/folders";
import { hasMinio, sharedMinio } from "../support/minio";
import { sharedService, startService } from "../support/service";
import { SEVEN_ZIP, tool } from "../support/tools";

function saved(reply, name) {
  ok(reply);
  const path = join(tempDir("reply"), name);
  writeFileSync(path, reply.bytes);
  return path;
}

describe.each(["disk", "s3"])("on %s storage", (driver) => {
  test.skipIf(driver === "s3" && !hasMinio)(
    "one request converts a file, and a bulk comes back as one zip",
    async () => {
      await using service = await startService({ toml: driver === "s3" ? (await sharedMinio()).toml : "" });
      const user = service.admin();
      const gif = { ...fileAt(inputPath("animated.gif")), name: '"1" Größe.gif' };
      const reply = await user.post("/v2/convert", formOf(gif, { target_format: "png", options: '{"width": 66}' }));
      expect(tool("identify", "-format", "%m %w", saved(reply, "a.png"))).toBe("PNG 66");
      expect(reply.headers.get("content-disposition")).toContain("'%221%22%20Gr%C3%B6%C3%9Fe.png");
      expect(reply.headers.get("x-conversion-warnings")).toBe("frames_dropped");
      expect((await user.status(reply.headers.get("x-conversion-id"))).status).toBe("completed");

      const file = await user.upload();
      const broken = await user.upload(fileAt(inputPath("cut.jpg")));
      const { bulk_id, items } = ok(
        await user.bulk([order(file), order(broken), order(file), order(file, "webp")]),
        202,
      );
      for (const item of items) await user.ended(item.conversion_id);
      expect(ok(await user.get(`/v2/bulks/${bulk_id}`))).toMatchObject({
        status: "finished",
        total: 4,
        counts: { completed: 3, failed: 1 },
      });
      const zip = await user.get(`/v2/bulks/${bulk_id}/output`);
      expect(zip.headers.get("x-outputs-missing")).toBe("1");
      const path = saved(zip, "a.zip");
      tool(SEVEN_ZIP, "t", path);
      expect(tool("bsdtar", "-tf", path).split("\n")).toEqual(["quadrants.jpg", "quadrants (2).jpg", "quadrants.webp"]);
    },
  );
});

test("a failed job is a 422 with its code, and respond-async is a 202 with a Location", async () => {
  const user = (await sharedService()).admin();
  refused(
    await user.post("/v2/convert", formOf(fileAt(inputPath("cut.jpg")), { target_format: "png" })),
    422,
    "corrupt_input",
  );
  const reply = await user.post("/v2/convert", formOf(PNG, { target_format: "jpg", preset: "high" }), {
    prefer: "respond-async",
  });
  expect(ok(reply, 202).preset.id).toBe("high");
  expect(ok(await user.get(`${new URL(reply.headers.get("location")).pathname}?wait=60`)).status).toBe("completed");
});

test("it passes the same checks and limits, and a refusal leaves no bytes", async () => {
  await using service = await startService({ clamd: await sharedClamd(), toml: "[tiers.max]\nmax_file_mb = 1" });
  const user = service.admin();
  const jpg = { target_format: "jpg" };
  const padded = (bytes) => ({ ...PNG, bytes: Buffer.concat([PNG.bytes, bytes]) });
  const cutOff = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nabc';
  for (const [body, status, code, headers] of [
    [formOf(padded(Buffer.from(MARKER)), jpg), 422, "malware_detected"],
    [formOf({ ...PNG, mime: "application/pdf" }, jpg), 422, "mime_mismatch"],
    [formOf(padded(Buffer.alloc(2 ** 20)), jpg), 413, "file_too_large"],
    [formOf(padded(Buffer.alloc(2 ** 23)), jpg), 413, "file_too_large"],
    [formOf(PNG, { target_format: "mp3" }), 400, "unsupported_target"],
    [formOf(PNG, { ...jpg, options: '{"width": 0}' }), 400, "invalid_value"],
    [formOf(PNG, { ...jpg, options: "null" }), 400, "invalid_request"],
    [formOf(PNG, { ...jpg, password: "x" }), 400, "invalid_request"],
    [formOf(PNG, {}), 400, "invalid_request"],
    [formOf({ ...PNG, bytes: new Uint8Array() }, jpg), 400, "invalid_request"],
    [jpg, 400, "invalid_request"],
    [cutOff, 400, "invalid_request", { "content-type": "multipart/form-data; boundary=b" }],
  ]) {
    refused(await user.post("/v2/convert", body, headers), status, code);
  }
  refused(
    await (await service.user({ scopes: "convert:write" })).post("/v2/convert", formOf(PNG, jpg)),
    403,
    "insufficient_scope",
  );
  expect([
    service.objects(),
    readdirSync(join(service.dataDir, "scratch")).filter((name) => name.startsWith("form")),
  ]).toEqual([[], []]);

  const limited = await service.user({ conversions: 1 });
  ok(await limited.post("/v2/convert", formOf(PNG, jpg)));
  refused(await limited.post("/v2/convert", formOf(PNG, jpg)), 429, "conversion_rate_limited");
});

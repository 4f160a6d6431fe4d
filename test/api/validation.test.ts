import { beforeAll, expect, test } from "bun:test";
import * as fc from "fast-check";
import { fileAt, ok, order, PNG, refused } from "../support/client";
import { inputPath } from "../support/folders";
import { sharedService } from "../support/service";

let user;
let file;
beforeAll(async () => {
  user = (await sharedService()).admin();
  file = await user.upload();
});

test.each([
  [{ options: { widht: 5 } }, "unknown_option", "options.widht", /did you mean width/],
  [{ options: { width: 0 } }, "invalid_value", "options.width", /from 1 to 30000/],
  [{ options: { width: "1x" } }, "invalid_value", "options.width", /an integer/],
  [{ options: { fit: "crop" } }, "invalid_value", "options.fit", /inside, cover/],
  [{ options: { sizes: "16" } }, "not_applicable", "options.sizes", /Its options are .*width/],
  [{ options: [] }, "invalid_request", "options", /an object/],
  [{ target_format: "mp3" }, "unsupported_target", "target_format", /Its targets are .*webp/],
  [{ preset: { id: "best" } }, "unknown_preset", "preset.id", /web, high, lossless/],
  [{ preset: "web" }, "invalid_request", "preset", /"id"/],
  [{ input_file_id: undefined }, "invalid_request", "input_file_id", /is required/],
  [{ preserve_metadata: "yes" }, "invalid_request", "preserve_metadata", /true or false/],
])("%j is refused with its field and the valid values", async (change, code, field, message) => {
  const item = order(file, "jpg", change);
  expect(refused(await user.submit(item), 400, code)).toEqual({ code, field, message: expect.stringMatching(message) });
  expect(refused(await user.bulk([order(file), item]), 400, code).field).toBe(`items[1].${field}`);
});

test("a JSON body is capped, with or without a length", async () => {
  const body = JSON.stringify({ padding: "x".repeat(2 ** 20) });
  refused(await user.post("/v1/conversions", body), 413, "body_too_large");
  const chunked = new ReadableStream({
    pull: (controller) => {
      controller.enqueue(Buffer.from(body));
      controller.close();
    },
  });
  refused(await user.post("/v1/conversions", chunked), 413, "body_too_large");
});

test("a broken body is not quoted back", async () => {
  const reply = await user.post("/v1/conversions", '{"options": {"password": hunter2}}');
  refused(reply, 400, "invalid_request");
  expect(reply.text).not.toContain("hunter2");
});

test("no body or id ends in a 500", async () => {
  const keys = [
    "filename",
    "size",
    "mime",
    "storage_key",
    "original_name",
    "declared_mime",
    "items",
    "preset",
    "options",
    "target_format",
  ];
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom("\0", "\ud800", "%", "/", "\n"), fc.string({ unit: "binary", maxLength: 1 })),
  });
  const change = fc.dictionary(fc.constantFrom(...keys), fc.oneof(text, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 2 });
  const { file_id, storage_key } = await user.stage(PNG);
  const valid = {
    ...order(file),
    filename: "a",
    size: 1,
    mime: "a/b",
    storage_key,
    original_name: "a",
    declared_mime: "image/png",
  };
  const path = fc.constantFrom(
    "files/presign-upload",
    `files/${file_id}/finalize`,
    "files/%ff%00/finalize",
    "conversions",
    "conversions/bulk",
  );
  await fc.assert(
    fc.asyncProperty(path, change, async (path, change) => {
      const reply = await user.post(`/v1/${path}`, { ...valid, ...change });
      expect(reply.status, reply.text).toBeLessThan(500);
      expect(reply.json).toBeObject();
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any file name is kept, and gives a safe key", async () => {
  for (const name of ["../../a.png", "a\r\nb.png", `${"東".repeat(300)}.png`, ".png", "C:\\Users\\me\\a.png"]) {
    const reservation = await user.stage({ ...PNG, name });
    expect(reservation.storage_key).toMatch(/^[\w-]+\/\d{4}\/\d\d\/\d\d\/[\w.-]{38,140}$/);
    const stored = ok(await user.finalize(reservation, { ...PNG, name }), 201);
    expect(stored.original_name).toBe(name);
    const job = await user.convert(order(stored));
    expect(job.output.filename).toMatch(/^[^/\\]+\.jpg$/);
    await user.save(job);
  }
});

test("an unknown field is taken, and its warning stays beside those of the conversion", async () => {
  const user = (await sharedService()).admin();
  const gif = await user.upload(fileAt(inputPath("animated.gif")));
  const typo = { option: { password: "open-sesame" } };
  const single = await user.convert(order(gif, "png", { ...typo, webhook_url: "not even a URL" }));
  expect(single.warnings.map(({ code }) => code)).toEqual(["unknown_field", "unknown_field", "frames_dropped"]);
  expect(single.warnings[0].message).toBe('The field "option" is not known, and was ignored. Did you mean options?');
  expect(JSON.stringify(single)).not.toContain("open-sesame");

  const broken = await user.upload(fileAt(inputPath("cut.jpg")));
  const wholePreset = { preset: { id: "web", label: "Web", params: {} }, webhook_url: null };
  const items = [order(await user.upload(), "jpg", wholePreset), order(broken, "jpg", typo)];
  const bulk = ok(await user.post("/v2/conversions/bulk", { items, priority: 1 }), 202);
  const ended = await Promise.all(bulk.items.map((item) => user.ended(item.conversion_id)));
  const named = ended.map(({ status, warnings }) => [status, ...warnings.map(({ message }) => message.split('"')[1])]);
  expect(named).toEqual([
    ["completed", "priority"],
    ["failed", "priority", "items[1].option"],
  ]);
});

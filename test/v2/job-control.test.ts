import { expect, test } from "bun:test";
import { fileAt, formOf, ok, order, PNG, refused } from "../support/client";
import { inputPath } from "../support/folders";
import { freezeImageWorker } from "../support/frozen-worker";
import { isRunning, sharedService, startService } from "../support/service";
import { attempt, SEVEN_ZIP, until } from "../support/tools";

test("a wait ends with its time or its job, a cancel stops the engine, and a retry is a new conversion", async () => {
  await using service = await startService({ env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1" } });
  const user = service.admin();
  const file = await user.upload();
  const pid = await freezeImageWorker(service, user, file);
  const bulk = ok(
    await user.post("/v2/conversions/bulk", { items: [{ input_file_id: file.id, target_format: "jpg" }] }),
    202,
  );
  const path = `/v2/conversions/${bulk.items[0].conversion_id}`;
  expect(ok(await user.get(`${path}?wait=0.3`)).status).toBe("processing");
  refused(await user.get(`${path}?wait=61`), 400, "invalid_request");
  refused(await user.post(`${path}/retry`), 409, "wrong_state");
  refused(await user.get(`/v2/bulks/${bulk.bulk_id}/output`), 400, "not_ready");
  refused(await (await service.user()).post(`${path}/cancel`), 404, "not_found");

  const waiting = user.get(`${path}?wait=60`);
  for (const _ of [1, 2]) expect(ok(await user.post(`${path}/cancel`)).status).toBe("cancelled");
  expect(ok(await waiting).status).toBe("cancelled");
  await until(() => !isRunning(pid), "the engine to end");

  const { id } = ok(await user.post(`${path}/retry`), 202);
  expect(ok(await user.get(`/v2/conversions/${id}?wait=60`)).status).toBe("completed");
  expect(ok(await user.get(path)).status).toBe("cancelled");
  refused(await user.post(`/v2/conversions/${id}/cancel`), 409, "wrong_state");
});

test("a retry must send every password again, so it never gives an unencrypted result", async () => {
  const user = (await sharedService()).admin();
  const file = await user.upload(fileAt(inputPath("locked.zip")));
  const failed = await user.convert(
    order(file, "7z", { preset: { id: "standard" }, options: { password: "new", input_password: "wrong" } }),
  );
  const retry = (options) => user.post(`/v2/conversions/${failed.id}/retry`, { options });
  expect(refused(await retry({ input_password: "open-sesame", password: null }), 400, "invalid_request").field).toBe(
    "options.password",
  );
  const output = await user.save(
    await user.ended(ok(await retry({ input_password: "open-sesame", password: "new" }), 202).id),
  );
  expect(["new", "other"].map((password) => attempt(SEVEN_ZIP, "t", `-p${password}`, output).code === 0)).toEqual([
    true,
    false,
  ]);
});

test("lists are paged without gaps, filtered, and the account's own", async () => {
  const service = await sharedService();
  const user = await service.user();
  const plain = await user.upload();
  const odd = await user.upload({ ...PNG, name: "100%_Done.png" });
  const bulk = ok(await user.bulk([order(plain), order(plain), order(plain, "webp"), order(odd), order(odd)]), 202);
  const ids = bulk.items.map((item) => item.conversion_id);
  for (const id of ids) await user.ended(id);

  const seen = [];
  for (let query = "limit=2"; query; ) {
    const page = ok(await user.get(`/v2/conversions?${query}`));
    seen.push(page.items.map(({ id }) => id));
    query = page.next_cursor && `limit=2&cursor=${page.next_cursor}`;
  }
  expect(seen).toEqual([[ids[4], ids[3]], [ids[2], ids[1]], [ids[0]]]);

  const count = async (path) => ok(await user.get(`/v2/${path}`)).items.length;
  const paths = [
    "conversions?target_format=webp",
    "conversions?status=failed",
    `conversions?input_file_id=${odd.id}`,
    "files",
    "files?mime_type=image/png",
    "files?name=%25_d",
  ];
  expect(await Promise.all(paths.map(count))).toEqual([1, 0, 2, 7, 2, 3]);
  for (const query of ["limit=0", "limit=", "status=done", "cursor=x", "state=failed"])
    refused(await user.get(`/v2/conversions?${query}`), 400, "invalid_request");
  refused(await service.admin().get(`/v2/bulks/${bulk.bulk_id}`), 404, "not_found");
  refused(await user.get("/v1/conversions"), 404, "not_found");
});

test("an Idempotency-Key creates once, at the same moment and across a kill, and refuses another body", async () => {
  await using service = await startService();
  const user = await service.user({ conversions: 3 });
  const file = await user.upload();
  const calls = [
    ["files/presign-upload", { filename: "a", size: 1, mime: "a/b" }, { filename: "b", size: 1, mime: "a/b" }],
    ["conversions", order(file), order(file, "png")],
    ["conversions/bulk", { items: [order(file)] }, { items: [order(file), order(file)] }],
    [
      "convert",
      formOf(PNG, { target_format: "jpg" }),
      formOf({ ...PNG, bytes: Buffer.concat([PNG.bytes], 999) }, { target_format: "jpg" }),
    ],
  ];
  const send = (path, body) => user.post(`/v2/${path}`, body, { "idempotency-key": path, prefer: "respond-async" });
  const firsts = [];
  for (const [path, body, other] of calls) {
    const replies = await Promise.all([1, 2, 3].map(() => send(path, body)));
    expect(replies[0].status, replies[0].text).toBeLessThan(300);
    expect(new Set(replies.map(({ text }) => text)).size, path).toBe(1);
    refused(await send(path, other), 409, "idempotency_conflict");
    firsts.push(replies[0].text);
  }
  await service.stop("SIGKILL");
  await service.start();
  for (const [index, [path, body]] of calls.entries()) expect((await send(path, body)).text).toBe(firsts[index]);
  expect(ok(await user.get("/v2/conversions")).items).toHaveLength(3);
  expect(ok(await user.get("/v2/files?mime_type=image/png")).items).toHaveLength(2);
});

import { describe, expect, test } from "bun:test";
import { formOf, ok, order, PNG, refused } from "../support/client";
import { freezeImageWorker } from "../support/frozen-worker";
import { hasMinio, sharedMinio } from "../support/minio";
import { sharedService, startService } from "../support/service";
import { IS_THOROUGH } from "../support/thorough";
import { SEVEN_ZIP, tool } from "../support/tools";
import { ended, finished, input, jobOf, run, saved, TO_JPG, textFile } from "./api-client";

const LAST_PAGE = [{ op: "pages", page_range: "3" }];

describe.each(["disk", "s3"])("on %s storage", (driver) => {
  test.skipIf(driver === "s3" && !hasMinio)("one output comes as itself, and several as a zip in order", async () => {
    await using service = await startService({ toml: driver === "s3" ? (await sharedMinio()).toml : "" });
    const user = service.admin();
    const one = await run(user, [input("animated.gif")], [{ op: "convert", to: "png", width: 66 }]);
    expect(tool("identify", "-format", "%m %w", saved(one, "a.png"))).toBe("PNG 66");
    expect(one.headers.get("content-disposition")).toContain('filename="animated.png"');
    expect(one.headers.get("x-conversion-warnings")).toBe("frames_dropped");

    const count = IS_THOROUGH || driver === "disk" ? 40 : 12;
    const names = Array.from({ length: count }, (_, index) => `photo ${40 - index}`);
    const photos = names.map((name) => ({ ...PNG, name: `holiday/${name}.png` }));
    const assets = [{ ...PNG, name: "img/logo.png" }, textFile("style.css", "p {}", "text/css")];
    const several = await run(user, photos, TO_JPG, { assets, tag: "holiday" });
    const zip = saved(several, "a.zip");
    tool(SEVEN_ZIP, "t", zip);
    expect(tool("bsdtar", "-tf", zip).split("\n")).toEqual(names.map((name) => `${name}.jpg`));

    const job = await jobOf(user, several);
    expect(job).toMatchObject({ status: "completed", progress: 100, tag: "holiday", steps: TO_JPG });
    expect(job.assets.map(({ name }) => name)).toEqual(["img/logo.png", "style.css"]);
    expect((await user.get(`/v2/jobs/${job.id}/output`)).bytes).toEqual(several.bytes);
    const [output] = job.outputs;
    const bytes = await (await fetch(output.download_url)).bytes();
    expect([bytes.length, Bun.SHA256.hash(bytes, "hex")]).toEqual([output.size_bytes, output.sha256]);
    expect((await user.get(`/v2/files/${output.file_id}/content`)).bytes).toEqual(bytes);
    expect(ok(await user.get(`/v2/files/${output.file_id}/facts`))).toMatchObject({ format: "jpg", width: 128 });

    ok(await user.remove(output), 204);
    expect(refused(await user.get(`/v2/jobs/${job.id}/output`), 404, "not_found").message).toContain("photo 40.jpg");
    expect((await ended(user, job.id)).outputs[0]).toMatchObject({ filename: "photo 40.jpg", download_url: null });
  });
});

test("a job of stored files takes names and passwords, and shows no password", async () => {
  const service = await sharedService();
  const user = await service.user();
  const locked = ok(await user.post("/v2/files", formOf(input("locked.pdf"), {})), 201);
  expect(ok(await user.get(`/v2/files/${locked.id}/facts`))).toMatchObject({ format: "pdf", encrypted: true });
  const inputs = [{ file_id: locked.id, name: "renamed.pdf", password: "open-sesame" }];
  const job = await finished(user, { inputs, steps: LAST_PAGE });
  expect(job.outputs).toMatchObject([{ filename: "renamed.pdf", mime_type: "application/pdf" }]);
  expect(tool("pdftotext", saved(await user.get(`/v2/jobs/${job.id}/output`), "a.pdf"), "-")).toBe("Charlie");
  expect(JSON.stringify(job) + service.log()).not.toContain("sesame");
});

test("a form gives passwords by position or by name", async () => {
  const user = (await sharedService()).admin();
  const files = [input("report.pdf"), input("locked.pdf")];
  for (const passwords of [[null, "open-sesame"], { "locked.pdf": "open-sesame" }]) {
    ok(await run(user, files, LAST_PAGE, { passwords }));
  }
  const failed = await run(user, files, LAST_PAGE);
  expect(refused(failed, 422, "password_required").message).toContain("locked.pdf");
  expect(failed.headers.get("location")).toEndWith(`/v2/jobs/${failed.headers.get("x-job-id")}`);
  expect((await jobOf(user, failed)).outputs).toEqual([]);
  for (const passwords of ["open-sesame", { "open-sesame": "locked.pdf" }, ["", "", "open-sesame"], [7]]) {
    const reply = await run(user, files, LAST_PAGE, { passwords });
    expect(refused(reply, 400, "invalid_request").field).toBe("passwords");
    expect(reply.text).not.toContain("sesame");
  }
});

test("a retry must send the wiped passwords again", async () => {
  const user = (await sharedService()).admin();
  const locked = await user.upload(input("locked.pdf"));
  const steps = [{ op: "convert", to: "pdf", password: "new-secret" }];
  const failed = await finished(user, { inputs: [{ file_id: locked.id, password: "wrong" }], steps, tag: "again" });
  expect(failed).toMatchObject({ status: "failed", error_code: "wrong_password" });
  const retry = (passwords) => user.post(`/v2/jobs/${failed.id}/retry`, { passwords });
  const opening = { "inputs[0].password": "open-sesame" };
  expect(refused(await retry(opening), 400, "invalid_request").field).toBe("passwords.steps[0].password");

  const job = await ended(user, ok(await retry({ ...opening, "steps[0].password": "new-secret" }), 202).id);
  expect(job).toMatchObject({ status: "completed", tag: "again" });
  const pdf = saved(await user.get(`/v2/jobs/${job.id}/output`), "a.pdf");
  expect(tool("pdfinfo", "-upw", "new-secret", pdf)).toContain("AES-256");
  expect((await ended(user, failed.id)).status).toBe("failed");
  refused(await user.post(`/v2/jobs/${job.id}/retry`), 409, "wrong_state");
});

test("a job is cancelled by request, or by deleting an input or an asset", async () => {
  await using service = await startService({ env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1" } });
  const user = service.admin();
  await freezeImageWorker(service, user, await user.upload());
  const queue = async () =>
    ok(await run(user, [PNG, PNG], TO_JPG, { assets: [PNG] }, { prefer: "respond-async" }), 202);
  const running = await queue();
  const losesInput = await queue();
  const losesAsset = await queue();
  refused(await user.get(`/v2/jobs/${running.id}/output`), 400, "not_ready");

  ok(await user.remove(losesInput.inputs[1]), 204);
  ok(await user.remove(losesAsset.assets[0]), 204);
  ok(await user.post(`/v2/jobs/${running.id}/cancel`));
  for (const { id } of [running, losesInput, losesAsset]) {
    expect(await ended(user, id)).toMatchObject({ status: "cancelled", outputs: [] });
  }
  expect(refused(await user.post(`/v2/jobs/${losesInput.id}/retry`), 404, "not_found").field).toBe("inputs[1]");
  const again = await ended(user, ok(await user.post(`/v2/jobs/${running.id}/retry`), 202).id);
  expect(again.outputs).toHaveLength(2);
  refused(await user.post(`/v2/jobs/${again.id}/cancel`), 409, "wrong_state");
});

test("a repeated Idempotency-Key stores and queues nothing more", async () => {
  const user = await (await sharedService()).user();
  const once = { "idempotency-key": "form" };
  const send = (files) => run(user, files, TO_JPG, {}, once);
  const replies = await Promise.all([send([PNG]), send([PNG])]);
  expect(replies.map(({ status }) => status)).toEqual([200, 200]);
  expect(replies[1].headers.get("x-job-id")).toBe(replies[0].headers.get("x-job-id"));
  refused(await send([{ ...input("animated.gif"), name: PNG.name }]), 409, "idempotency_conflict");
  expect(ok(await user.get("/v2/files")).items).toHaveLength(2);

  const upload = async () => ok(await user.post("/v2/files", formOf(PNG, {}), { "idempotency-key": "file" }), 201);
  const file = await upload();
  expect(await upload()).toEqual(file);
  const create = (tag) =>
    user.post("/v2/jobs", { inputs: [file.id], steps: TO_JPG, tag }, { "idempotency-key": "job" });
  expect(ok(await create("a"), 202)).toEqual(ok(await create("a"), 202));
  refused(await create("b"), 409, "idempotency_conflict");
  expect(ok(await user.get("/v2/jobs")).items).toHaveLength(2);
});

test("jobs are listed apart from conversions, by page and by filter", async () => {
  const user = await (await sharedService()).user();
  const file = await user.upload();
  const conversion = await user.convert(order(file));
  const good = await finished(user, { inputs: [file.id], steps: TO_JPG, tag: "good" });
  const bad = await jobOf(user, await run(user, [PNG, input("cut.jpg")], TO_JPG));
  expect(bad.error_message).toContain("cut.jpg");
  const ids = async (path) => ok(await user.get(path)).items.map(({ id }) => id);
  expect(await ids("/v2/jobs")).toEqual([bad.id, good.id]);
  expect(await ids("/v2/conversions")).toEqual([conversion.id]);
  for (const query of ["tag=good", "status=completed", `input_file_id=${file.id}`, `cursor=${bad.id}`]) {
    expect(await ids(`/v2/jobs?${query}`), query).toEqual([good.id]);
  }
  expect(await ids("/v2/jobs?name=cut")).toEqual([bad.id]);
  refused(await user.get(`/v1/conversions/${good.id}`), 404, "not_found");
  refused(await user.post(`/v2/conversions/${bad.id}/retry`), 404, "not_found");
});

test("another account's jobs and files do not exist", async () => {
  const service = await sharedService();
  const owner = service.admin();
  const other = await service.user();
  const job = await jobOf(owner, await run(owner, [PNG], TO_JPG));
  const fileId = job.outputs[0].file_id;
  const ownId = (await other.upload()).id;
  for (const path of [`jobs/${job.id}`, `jobs/${job.id}?wait=60`, `jobs/${job.id}/output`]) {
    refused(await other.get(`/v2/${path}`), 404, "not_found");
  }
  for (const ending of ["", "/content", "/facts"]) {
    refused(await other.get(`/v2/files/${fileId}${ending}`), 404, "not_found");
  }
  for (const action of ["cancel", "retry"]) refused(await other.post(`/v2/jobs/${job.id}/${action}`), 404, "not_found");
  const fieldOf = async (files) =>
    refused(await other.post("/v2/jobs", { ...files, steps: TO_JPG }), 404, "not_found").field;
  expect(await fieldOf({ inputs: [ownId, fileId] })).toBe("inputs[1]");
  expect(await fieldOf({ inputs: [ownId], assets: [fileId] })).toBe("assets[0]");
  expect(ok(await other.get("/v2/jobs")).items).toEqual([]);
});

test("a form takes 1,000 files in order, and no more", async () => {
  const user = await (await sharedService()).user();
  const notes = Array.from({ length: 1001 }, (_, index) => textFile(`${index}.txt`, `Note ${index}.`));
  const steps = [{ op: "pack", to: "tar" }];
  refused(await run(user, notes, steps), 400, "too_many_files");
  const reply = await run(user, notes.slice(1), steps);
  expect((await jobOf(user, reply)).inputs.map(({ name }) => name)).toEqual(notes.slice(1).map(({ name }) => name));
  const archive = saved(reply, "notes.tar");
  expect(tool("bsdtar", "-tf", archive).split("\n")).toHaveLength(1000);
  expect(tool("bsdtar", "-xOf", archive, "777.txt")).toBe("Note 777.");
});

test("a page ends at its limit, or early once it names many files, and the cursor goes on", async () => {
  const user = await (await sharedService()).user();
  const { id } = await user.upload();
  const ids = [];
  for (const count of [1, 1, 1, 1, 1, 1, 1000, 1000, 1]) {
    const job = ok(await user.post("/v2/jobs", { inputs: Array(count).fill(id), steps: TO_JPG }), 202);
    ids.unshift(job.id);
    await user.post(`/v2/jobs/${job.id}/cancel`);
  }
  const pages = [ok(await user.get("/v2/jobs?limit=5"))];
  while (pages.at(-1).next_cursor)
    pages.push(ok(await user.get(`/v2/jobs?limit=5&cursor=${pages.at(-1).next_cursor}`)));
  expect(pages.map(({ items }) => items.map((job) => job.id))).toEqual([
    ids.slice(0, 3),
    ids.slice(3, 8),
    ids.slice(8),
  ]);
});

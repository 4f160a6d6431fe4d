import { expect, test } from "bun:test";
import { connect } from "node:net";
import { MARKER, sharedClamd } from "../support/clamd";
import { formOf, ok, PNG, refused } from "../support/client";
import { sharedService, startService } from "../support/service";
import { IS_THOROUGH } from "../support/thorough";
import { until } from "../support/tools";
import { holdings, input, NOTHING, run, runForm, TO_JPG, textFile } from "./api-client";

const BAD_STEPS = [
  [undefined, "invalid_request", "steps"],
  [[], "invalid_request", "steps"],
  [{ op: "merge" }, "invalid_request", "steps"],
  [Array(21).fill(TO_JPG[0]), "invalid_request", "steps"],
  [["merge"], "invalid_request", "steps[0]"],
  [[...TO_JPG, { op: "mrege" }], "unknown_operation", "steps[1].op"],
  [[...TO_JPG, { op: "pages", page_rnage: "1" }], "unknown_option", "steps[1].page_rnage"],
  [[{ op: "convert", to: "jpg", width: 0 }], "invalid_value", "steps[0].width"],
  [[...TO_JPG, { op: "convert", to: "mp3" }], "unsupported_target", "steps[1].to"],
];

test("a bad step is refused with its path, before a form's files are even scanned", async () => {
  await using service = await startService({ clamd: await sharedClamd() });
  const user = service.admin();
  const infected = { ...PNG, bytes: Buffer.concat([PNG.bytes, Buffer.from(MARKER)]) };
  for (const [steps, code, field] of [...BAD_STEPS, ["[{", "invalid_request", "steps"]]) {
    expect(refused(await run(user, [PNG, infected], steps), 400, code).field).toBe(field);
  }
  expect(await holdings(service, user)).toEqual(NOTHING);
  const { id } = await user.upload();
  for (const [steps, code, field] of BAD_STEPS) {
    expect(refused(await user.post("/v2/jobs", { inputs: [id], steps }), 400, code).field).toBe(field);
  }
});

test("a job's unknown or mistyped field is refused with its path", async () => {
  const user = (await sharedService()).admin();
  const { id } = await user.upload();
  for (const [change, field] of [
    [{ outputname: "a" }, "outputname"],
    [{ inputs: [] }, "inputs"],
    [{ inputs: [id, 7] }, "inputs[1]"],
    [{ inputs: [id, { file_id: id, pasword: "open-sesame" }] }, "inputs[1].pasword"],
    [{ inputs: [{ name: "a.png" }] }, "inputs[0].file_id"],
    [{ assets: [{ file_id: id, nmae: "a" }] }, "assets[0].nmae"],
    [{ assets: [{ file_id: id, name: "../a.png" }] }, "assets[0].name"],
    [{ output_name: "a/b" }, "output_name"],
    [{ tag: 7 }, "tag"],
    [{ webhook_url: "ftp://127.0.0.1/" }, "webhook_url"],
  ]) {
    const reply = await user.post("/v2/jobs", { inputs: [id], steps: TO_JPG, ...change });
    expect(refused(reply, 400, "invalid_request").field).toBe(field);
    expect(reply.text).not.toContain("sesame");
  }
});

test("a refused input or asset is named, and none of the form's files is left", async () => {
  await using service = await startService({ clamd: await sharedClamd(), toml: "[tiers.max]\nmax_file_mb = 1" });
  const user = service.admin();
  const good = Array(IS_THOROUGH ? 20 : 6).fill(PNG);
  const padded = (bytes) => ({ ...PNG, name: "odd.png", bytes: Buffer.concat([PNG.bytes, bytes]) });
  for (const [files, assets, status, code, field] of [
    [[...good, padded(Buffer.from(MARKER)), ...good], [], 422, "malware_detected", `inputs[${good.length}]`],
    [good, [textFile("css/odd.css", MARKER)], 422, "malware_detected", "assets[0]"],
    [[PNG, { ...PNG, name: "odd.pdf", mime: "application/pdf" }], [], 422, "mime_mismatch", "inputs[1]"],
    [[PNG, textFile("odd.png", "")], [], 400, "invalid_request", "inputs[1]"],
    [[PNG, padded(Buffer.alloc(2 ** 23))], [], 413, "file_too_large", "file"],
    [[PNG, textFile("odd.txt", "Text")], [], 400, "unsupported_target", "steps[0].to"],
    [good, [textFile("odd.css", "a"), textFile("odd.css", "b")], 400, "invalid_request", "assets[1].name"],
  ]) {
    const error = refused(await run(user, files, [{ op: "convert", to: "ico" }], { assets }), status, code);
    expect(error).toMatchObject({ field, message: expect.stringContaining("odd.") });
    expect(await holdings(service, user)).toEqual(NOTHING);
  }
  const quarantined = (await service.audit()).filter(({ event }) => event === "file.quarantined");
  expect(quarantined.map(({ name }) => name)).toEqual(["odd.png", "css/odd.css"]);
  refused(await user.post("/v2/files", formOf(padded(Buffer.from(MARKER)), {})), 422, "malware_detected");
  ok(await run(user, [PNG], TO_JPG, { assets: [{ ...PNG, name: "font.woff2", mime: "font/woff2" }] }));
});

test("a malformed form names the part at fault", async () => {
  const user = (await sharedService()).admin();
  const stepsAsFile = runForm([PNG]);
  stepsAsFile.append("steps", new Blob([JSON.stringify(TO_JPG)]), "steps.json");
  for (const [form, field] of [
    [stepsAsFile, "steps"],
    [runForm([], TO_JPG, { assets: [PNG] }), "file"],
    [runForm([PNG], TO_JPG, { file: "second.png" }), "file"],
    [runForm([PNG], TO_JPG, { password: "x" }), "password"],
    [runForm([PNG], TO_JPG, { preserve_metadata: "yes" }), "preserve_metadata"],
  ]) {
    expect(refused(await user.post("/v2/run", form), 400, "invalid_request").field).toBe(field);
  }
});

test("each call needs its scopes", async () => {
  const service = await sharedService();
  const uploader = await service.user({ scopes: "files:write" });
  const converter = await service.user({ scopes: "convert:write" });
  for (const user of [uploader, converter]) refused(await run(user, [PNG], TO_JPG), 403, "insufficient_scope");
  refused(await converter.post("/v2/files", formOf(PNG, {})), 403, "insufficient_scope");
  const id = crypto.randomUUID();
  for (const path of ["jobs", `jobs/${id}/cancel`, `jobs/${id}/retry`]) {
    refused(await uploader.post(`/v2/${path}`, {}), 403, "insufficient_scope");
  }
});

test("the free tier's limits hold, and a job costs one conversion for each input", async () => {
  await using service = await startService({ toml: "[tiers.free]\napi_access = true" });
  const user = await service.user({ tier: "free" });
  const photos = (count) => Array(count).fill(PNG);
  refused(await run(user, photos(4), TO_JPG, { assets: photos(2) }), 400, "too_many_files");
  refused(await run(user, [PNG], [{ op: "convert", to: "avif" }]), 403, "tier_required");
  refused(await run(user, [PNG], TO_JPG, { preserve_metadata: "true" }), 403, "tier_required");
  refused(await run(user, [input("report.pdf")], [{ op: "convert", to: "pdf", password: "x" }]), 403, "pro_option");
  expect(await holdings(service, user)).toEqual(NOTHING);
  const targetsOf = async (who) => ok(await who.get("/v2/operations")).operations.convert.options[0].values;
  expect(await targetsOf(user)).not.toContain("avif");
  expect(await targetsOf(service.admin())).toContain("avif");

  ok(await run(user, photos(3), TO_JPG));
  const before = await holdings(service, user);
  refused(await run(user, photos(3), TO_JPG), 429, "daily_limit_reached");
  expect((await holdings(service, user)).objects.sort()).toEqual(before.objects.sort());
  const inputs = Array(6).fill(before.files[0].id);
  refused(await user.post("/v2/jobs", { inputs, steps: TO_JPG }), 400, "too_many_files");
  ok(await run(user, photos(2), TO_JPG));
});

test("a job that gathers its inputs costs one conversion", async () => {
  const user = await (await sharedService()).user({ conversions: 2 });
  const merge = () => run(user, Array(3).fill(input("report.pdf")), [{ op: "merge" }]);
  ok(await merge());
  ok(await merge());
  refused(await merge(), 429, "conversion_rate_limited");
});

test("a form that could never be stored is refused while it is read", async () => {
  await using service = await startService({ toml: "[tiers.max]\nmax_stored_mb = 1" });
  const user = service.admin();
  const large = { ...PNG, bytes: Buffer.concat([PNG.bytes, Buffer.alloc(400_000)]) };
  // Once the form is read whole, its steps are refused first.
  refused(await run(user, [large, large, large], []), 403, "storage_limit_reached");
  expect(await holdings(service, user)).toEqual(NOTHING);
});

test("a client that hangs up in the middle of its form leaves nothing", async () => {
  await using service = await startService();
  const user = service.admin();
  const form = new Response(runForm([PNG, PNG, textFile("large.txt", "x".repeat(2 ** 20))], TO_JPG));
  const type = form.headers.get("content-type");
  const body = await form.bytes();
  const { hostname, port, host } = new URL(service.url);
  const socket = connect(Number(port), hostname);
  const headers = [
    `Host: ${host}`,
    `X-API-Key: ${user.key}`,
    `Content-Type: ${type}`,
    `Content-Length: ${body.length}`,
  ];
  socket.write(`POST /v2/run HTTP/1.1\r\n${headers.join("\r\n")}\r\n\r\n`);
  socket.write(body.subarray(0, body.length / 2));
  await until(async () => (await holdings(service, user)).forms.length === 1, "the form's folder");
  socket.destroy();
  await until(async () => (await holdings(service, user)).forms.length === 0, "the folder to go");
  expect(await holdings(service, user)).toEqual(NOTHING);
});

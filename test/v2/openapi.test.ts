import { expect, test } from "bun:test";
import Ajv from "ajv/dist/2020";
import addFormats from "ajv-formats";
import { OpenAPIClientAxios } from "openapi-client-axios";
import { input, runForm, TO_JPG } from "../jobs/api-client";
import { fileAt, formOf, order, PNG } from "../support/client";
import { inputPath } from "../support/folders";
import { freezeImageWorker } from "../support/frozen-worker";
import { sharedService, startService } from "../support/service";
import { until } from "../support/tools";

/** The document leaves objects open so that fields can be added. Here an undeclared field must fail. */
function closed(_, schema) {
  return schema?.type === "object" && schema.properties ? { additionalProperties: false, ...schema } : schema;
}

test("a generated client runs every operation, and each response is as the document says", async () => {
  const events = [];
  const receiver = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => new Response(`${events.push(await request.json())}`),
  });
  const webhook_url = receiver.url.href;
  using _ = receiver;
  await using service = await startService({
    toml: '[webhooks]\nallowed_hosts = ["127.0.0.1"]',
    env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1" },
  });
  const user = service.admin();
  const { text, json: definition } = await user.get("/openapi.json");
  const { paths, webhooks, components } = JSON.parse(text, closed);
  const operations = Object.values(paths).flatMap((path) => Object.values(path));
  const ajv = addFormats(new Ajv({ keywords: ["components", "discriminator"], allowUnionTypes: true }));
  const client = await new OpenAPIClientAxios({
    definition,
    axiosConfigDefaults: {
      baseURL: service.url,
      headers: { authorization: `Bearer ${user.key}` },
      responseType: "arraybuffer",
      maxRedirects: 0,
      proxy: false,
      validateStatus: null,
    },
  }).init();
  const succeeded = new Set();

  async function call(name, status, parameters = undefined, body = undefined, headers = {}) {
    const response = await client[name](parameters, body, { headers });
    const bytes = Buffer.from(response.data);
    expect(response.status, `${name}: ${bytes.subarray(0, 300)}`).toBe(status);
    const declared = operations.find(({ operationId }) => operationId === name).responses[status];
    expect(declared, `${name} declares ${status}`).toBeDefined();
    if (status < 400) succeeded.add(name);
    if (!declared.content) return void expect(bytes.length).toBe(0);
    const type = response.headers["content-type"].split(";")[0];
    const { schema } = declared.content[type] ?? declared.content["*/*"];
    if (schema.format === "binary") return bytes;
    const value = JSON.parse(bytes);
    ajv.validate({ ...schema, components }, value);
    expect(ajv.errors, `${name} ${status}`).toBeNull();
    return value;
  }

  const cut = fileAt(inputPath("cut.jpg"));
  const broken = await user.upload(cut);
  for (const version of ["V1", "V2"]) {
    const run = (name, ...rest) => call(name + version, ...rest);
    await run("listFormats", 200);
    const slot = await run("presignUpload", 200, null, { filename: PNG.name, size: PNG.bytes.length, mime: PNG.mime });
    const claim = { storage_key: slot.storage_key, original_name: PNG.name, declared_mime: PNG.mime };
    await user.put(slot, PNG);
    const file = await run("finalizeUpload", 201, slot.file_id, claim);
    await run("createConversion", 400, null, {});
    for (const [input, ending] of [
      [file, "completed"],
      [broken, "failed"],
    ]) {
      const { id } = await run("createConversion", 202, null, order(input, "webp"));
      await call("getConversionV2", 200, { id, wait: 60 });
      expect((await run("getConversion", 200, id)).status).toBe(ending);
      if (ending === "completed") await run("getOutput", 302, id);
    }
    const bulk = await run("createBulk", 202, null, { items: [order(file, "jpg", { webhook_url })], webhook_url });
    await user.ended(bulk.items[0].conversion_id);
    await call("getBulkV2", 200, bulk.bulk_id);
    expect((await call("getBulkOutputV2", 200, bulk.bulk_id)).toString("latin1", 0, 2)).toBe("PK");
    await run("deleteFile", 204, file.id);
    for (const name of ["deleteFile", "getConversion", "getOutput"]) await run(name, 404, crypto.randomUUID());
  }

  const convert = (status, file, target_format, parameters) =>
    call("convertV2", status, parameters, formOf(file, { target_format }));
  expect((await convert(200, PNG, "webp")).toString("latin1", 8, 12)).toBe("WEBP");
  await convert(422, cut, "png");
  const once = { Prefer: "respond-async", "Idempotency-Key": "once" };
  await user.ended((await convert(202, PNG, "jpg", once)).id);
  await convert(409, PNG, "webp", once);

  const file = await call("uploadFileV2", 201, null, formOf(PNG, {}));
  expect(await call("getFileV2", 200, file.id)).toEqual(file);
  expect(await call("getContentV2", 200, file.id)).toEqual(PNG.bytes);
  for (const name of ["animated.gif", "report.pdf", "clip.mov"]) {
    await call("getFactsV2", 200, (await user.upload(input(name))).id);
  }
  await call("listOperationsV2", 200);
  await call("runV2", 200, null, runForm([PNG, PNG], TO_JPG));
  await call("runV2", 422, null, runForm([cut], TO_JPG, { webhook_url }));
  await call("runV2", 400, null, runForm([PNG], [{ op: "nothing" }]));
  const done = await call(
    "runV2",
    202,
    { Prefer: "respond-async" },
    runForm([PNG], TO_JPG, { webhook_url, tag: "mine" }),
  );
  const { outputs } = await call("getJobV2", 200, { id: done.id, wait: 60 });
  await call("getJobOutputV2", 200, done.id);

  await freezeImageWorker(service, user, file);
  const job = await call("createJobV2", 202, null, { inputs: [file.id], steps: TO_JPG, webhook_url });
  await call("cancelJobV2", 200, job.id);
  await call("retryJobV2", 202, job.id, {});
  // The cancel ended the frozen worker, and its successor would finish the next conversion too soon.
  await freezeImageWorker(service, user, file);
  const { id } = await call("createConversionV2", 202, null, order(file, "jpg", { webhook_url }));
  await call("getOutputV2", 400, id);
  await call("retryConversionV2", 409, id, {});
  await call("cancelConversionV2", 200, id);
  await call("retryConversionV2", 202, id, {});
  await call("getWebhookSecretV2", 200);
  for (const name of ["listConversionsV2", "listJobsV2", "listFilesV2", "listDeliveriesV2"]) {
    expect((await call(name, 200, { limit: 50 })).items).not.toBeEmpty();
    await call(name, 400, { limit: 0 });
  }

  const types = [
    "bulk.finished",
    "conversion.cancelled",
    "conversion.completed",
    "job.cancelled",
    "job.completed",
    "job.failed",
  ];
  await until(() => types.every((type) => events.some((event) => event.type === type)), "each kind of webhook");
  for (const event of events) {
    ajv.validate({ ...webhooks[event.type].post.requestBody.content["application/json"].schema, components }, event);
    expect(ajv.errors, event.type).toBeNull();
  }
  const { download_url, ...output } = outputs[0];
  expect(events.find(({ data }) => data.id === done.id).data).toMatchObject({ tag: "mine", outputs: [output] });

  const names = operations.map(({ operationId }) => operationId);
  for (const name of names) await call(name, 401, { id }, undefined, { authorization: "Bearer wrong" });
  expect([...succeeded].sort()).toEqual(names.sort());
});

test("the document types every step that is on offer, with its options", async () => {
  const user = (await sharedService()).admin();
  const { components } = (await user.get("/openapi.json")).json;
  const { operations } = (await user.get("/v2/operations")).json;
  for (const [op, { options }] of Object.entries(operations)) {
    const { properties } = components.schemas[components.schemas.Step.discriminator.mapping[op].split("/").pop()];
    expect(Object.keys(properties)).toEqual(expect.arrayContaining(options.map(({ key }) => key)));
  }
  const ajv = addFormats(new Ajv({ keywords: ["components", "discriminator"], allowUnionTypes: true }));
  const validate = ajv.compile({ $ref: "#/components/schemas/JobRequest", components });
  const isValid = (step) => validate({ inputs: ["id"], steps: [step] });
  expect(isValid({ op: "convert", to: "jpg", width: 800, rotate: 90 })).toBe(true);
  expect(isValid({ op: "pages", page_range: "1-2" })).toBe(true);
  const wrong = [
    { op: "pages" },
    { op: "pages", page_range: "1", width: 1 },
    { op: "convert", to: "jpg", width: 0 },
    { op: "x" },
  ];
  expect(wrong.filter(isValid)).toEqual([]);
});

import { expect, test } from "bun:test";
import Ajv from "ajv/dist/2020";
import addFormats from "ajv-formats";
import { OpenAPIClientAxios } from "openapi-client-axios";
import { fileAt, formOf, order, PNG } from "../support/client";
import { inputPath } from "../support/folders";
import { freezeImageWorker } from "../support/frozen-worker";
import { startService } from "../support/service";

/** The document leaves objects open so that fields can be added. Here an undeclared field must fail. */
function closed(_, schema) {
  return schema?.type === "object" && schema.properties ? { additionalProperties: false, ...schema } : schema;
}

test("a generated client runs every operation, and each response is as the document says", async () => {
  const receiver = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() });
  using _ = receiver;
  await using service = await startService({
    toml: '[webhooks]\nallowed_hosts = ["127.0.0.1"]',
    env: { CONVERTD_WORKERS_IMAGE_SLOTS: "1" },
  });
  const user = service.admin();
  const { text, json: definition } = await user.get("/openapi.json");
  const { paths, components } = JSON.parse(text, closed);
  const operations = Object.values(paths).flatMap((path) => Object.values(path));
  const ajv = addFormats(new Ajv({ keywords: ["components"], allowUnionTypes: true }));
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
    const bulk = await run("createBulk", 202, null, { items: [order(file)] });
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
  await freezeImageWorker(service, user, file);
  const { id } = await call("createConversionV2", 202, null, order(file, "jpg", { webhook_url: receiver.url.href }));
  await call("getOutputV2", 400, id);
  await call("retryConversionV2", 409, id, {});
  await call("cancelConversionV2", 200, id);
  await call("retryConversionV2", 202, id, {});
  await call("getWebhookSecretV2", 200);
  for (const name of ["listConversionsV2", "listFilesV2", "listDeliveriesV2"]) {
    expect((await call(name, 200, { limit: 50 })).items).not.toBeEmpty();
    await call(name, 400, { limit: 0 });
  }

  const names = operations.map(({ operationId }) => operationId);
  for (const name of names) await call(name, 401, { id }, undefined, { authorization: "Bearer wrong" });
  expect([...succeeded].sort()).toEqual(names.sort());
});

import { expect, test } from "bun:test";
import { apiClient, ok, order, PNG, refused } from "../support/client";
import { sharedService, startService } from "../support/service";
import { until } from "../support/tools";

// Elysia has a default for each of these that is not ours.

test("JSON is read under any content type, or none", async () => {
  const user = (await sharedService()).admin();
  const body = Buffer.from(JSON.stringify({ filename: "a.png", size: 1, mime: "image/png" }));
  for (const type of [undefined, "text/plain", "application/x-www-form-urlencoded", "multipart/form-data"]) {
    ok(await user.post("/v1/files/presign-upload", body, type && { "content-type": type }));
  }
});

test("a value of the wrong type is neither converted nor repeated", async () => {
  const user = (await sharedService()).admin();
  const presign = await user.post("/v1/files/presign-upload", { filename: "a.png", size: "1", mime: "image/png" });
  expect(refused(presign, 400, "invalid_request").field).toBe("size");
  const reply = await user.submit({ input_file_id: 7, options: { password: "open-sesame" } });
  refused(reply, 400, "invalid_request");
  expect(reply.text).not.toContain("open-sesame");
  for (const body of ["null", "[]", "7"]) refused(await user.post("/v1/conversions", body), 400, "invalid_request");
});

test("a bad or unknown query parameter is named", async () => {
  const user = (await sharedService()).admin();
  for (const query of ["limit=0", "limit=x", "limit=", "limit=1.5", "limt=1", "a/b=1", "cursor=1"]) {
    expect(refused(await user.get(`/v2/files?${query}`), 400, "invalid_request").field).toBe(query.split("=")[0]);
  }
});

test("under a path prefix, both paths need a key, cost one token, and are logged once by their route", async () => {
  await using service = await startService({ env: { CONVERTD_SERVER_PUBLIC_URL: "http://127.0.0.1/tools" } });
  const user = await service.user({ requests: 2 });
  for (const root of ["", "/tools"]) {
    refused(await apiClient(service.url).post(`${root}/v1/conversions`, "{"), 401, "unauthorized");
    const reply = await user.post(`${root}/v1/conversions`, "{", { "x-request-id": "mine" });
    refused(reply, 400, "invalid_request");
    expect(reply.headers.get("x-request-id")).toBe("mine");
    const { paths } = ok(await user.get(`${root}/openapi.json`));
    expect(Object.keys(paths).filter((path) => !/^\/v[12]\//.test(path))).toEqual([]);
  }
  refused(await user.get("/v1/formats"), 429, "rate_limited");
  await user.get("/nothing", { "x-request-id": "lost" });
  await until(() => service.log().includes('"lost"'), "the last request's line");
  const lines = service.log().trim().split("\n").map(JSON.parse);
  const routesOf = (id) => lines.filter(({ request }) => request === id).map(({ route, status }) => [route, status]);
  expect(routesOf("mine")).toEqual(Array(2).fill(["/v1/conversions", 400]));
  expect(routesOf("lost")).toEqual([["unknown", 404]]);
});

test("a download has a request id and keeps its length", async () => {
  const user = (await sharedService()).admin();
  const { output } = await user.convert(order(await user.upload(PNG)));
  const response = await fetch(output.download_url, { headers: { "x-request-id": "mine" } });
  expect(response.headers.toJSON()).toMatchObject({ "content-length": `${output.size_bytes}`, "x-request-id": "mine" });
});

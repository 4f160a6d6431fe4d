import { expect, test } from "bun:test";
import { apiClient, ok, refused } from "../support/client";
import { sharedService } from "../support/service";

const anonymous = async () => apiClient((await sharedService()).url);

test("OpenAPI describes the eight /v1 endpoints, and every reference resolves", async () => {
  const reply = await (await anonymous()).get("/openapi.json");
  const { paths, components } = ok(reply);
  const v1 = Object.entries(paths).filter(([path]) => path.startsWith("/v1/"));
  expect(v1.flatMap(([, methods]) => Object.keys(methods))).toHaveLength(8);
  expect(paths["/v1/conversions/{id}"].get.responses[200].content["application/json"].schema.$ref).toEndWith(
    "/Conversion",
  );
  for (const [, name] of reply.text.matchAll(/"#\/components\/schemas\/(\w+)"/g))
    expect(components.schemas).toHaveProperty(name);
});

test("the docs page loads only what the executable serves", async () => {
  const client = await anonymous();
  const page = await client.get("/docs");
  expect(page.headers.get("content-security-policy")).toStartWith("default-src 'self'");
  const assets = [...page.text.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => path);
  expect(assets).toHaveLength(3);
  for (const path of assets) expect((await client.get(`/${path}`)).status, path).toBe(200);
});

test("health needs no key, and an unknown path is a JSON 404", async () => {
  const client = await anonymous();
  ok(await client.get("/healthz"));
  expect(ok(await client.get("/readyz")).checks).toEqual({ database: "ok", storage: "ok", scanner: "ok" });
  refused(await client.post("/v1/convert", {}), 404, "not_found");
});

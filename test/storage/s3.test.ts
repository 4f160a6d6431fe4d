import { describe, expect, test } from "bun:test";
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { MB } from "../../src/core/units";
import { createS3Storage } from "../../src/storage/s3";
import { tempDir } from "../support/folders";
import { hasMinio, sharedMinio, startMinio } from "../support/minio";
import { failure, fileWith, newKey, put, readAll, s3Rig } from "./rig";

describe.skipIf(!hasMinio)("S3 storage", () => {
  const large = randomBytes(24 * MB + 3);

  test("a large output is stored in parts", async () => {
    const rig = await s3Rig((await sharedMinio()).settings, { partBytes: 8 * MB });
    const response = await fetch(await rig.link(await rig.store(large)));
    expect(response.headers.get("etag")).toEndWith('-4"');
    expect(Buffer.from(await response.bytes()).equals(large)).toBe(true);
  });

  test("URLs are signed for the public endpoint, and a missing bucket is created", async () => {
    const { settings } = await sharedMinio();
    const public_endpoint = settings.endpoint.replace("127.0.0.1", "localhost");
    const rig = await s3Rig({ ...settings, public_endpoint, bucket: "another", region: "eu-west-1" });
    const { key, url } = await rig.begin(1);
    for (const signed of [url, await rig.link(key)]) expect(signed).toStartWith(`${public_endpoint}/another/`);
    expect(await put(url, Buffer.from("x"))).toBe(200);
  });

  test("the environment does not redirect the store", async () => {
    const settings = { ...(await sharedMinio()).settings, endpoint: "" };
    process.env.AWS_ENDPOINT_URL = "http://127.0.0.1:1";
    const request = { key: "k", mime: "image/png", filename: "a", baseUrl: "", expiresInSeconds: 1 };
    const url = await createS3Storage(settings).downloadUrl(request);
    delete process.env.AWS_ENDPOINT_URL;
    expect(new URL(url).host).toBe("s3.us-east-1.amazonaws.com");
  });

  test("wrong credentials name the settings to check", async () => {
    const storage = createS3Storage({ ...(await sharedMinio()).settings, secret_key: "not-the-secret" });
    expect(await failure(storage.check())).toMatchObject({
      code: "storage_unavailable",
      message: expect.stringContaining("secret_key"),
    });
  });

  test("a hung or stopped store is storage_unavailable, and nothing is lost", async () => {
    const minio = await startMinio();
    const rig = await s3Rig(minio.settings);
    const stored = await rig.store(large);
    const { key, url, token } = await rig.begin(1);
    await put(url, Buffer.from("x"));
    const chunks = createS3Storage(minio.settings, { timeoutSeconds: 2 }).open(stored, large.length).stream();
    await chunks.next();

    async function expectOutage(storage, ...more) {
      const errors = await Promise.all(
        [
          storage.check(),
          storage.freeze(key, token),
          storage.remove(newKey()),
          storage.put(newKey(), fileWith(large), "image/png"),
          storage.fetch(stored, join(tempDir(), "input")),
          readAll(storage.open(stored, large.length)),
          ...more,
        ].map(failure),
      );
      for (const error of errors) {
        expect(error).toMatchObject({ code: "storage_unavailable", details: { retryAfterSeconds: 5 } });
      }
    }

    minio.pause();
    const signal = AbortSignal.timeout(50);
    expect(await failure(rig.storage.put(newKey(), fileWith(large), "image/png", signal))).toBe(signal.reason);
    await expectOutage(createS3Storage(minio.settings, { timeoutSeconds: 0.3 }), Array.fromAsync(chunks));
    await minio.stop();
    await expectOutage(rig.storage);
    await minio.start();
    expect(await rig.storage.freeze(key, token)).toBe(1);
  });
});

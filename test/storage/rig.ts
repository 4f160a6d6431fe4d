import { randomBytes } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Elysia } from "elysia";
import { ERROR_STATUS } from "../../src/core/errors";
import { createDiskStorage } from "../../src/storage/disk";
import { createS3Storage } from "../../src/storage/s3";
import { atEnd, tempDir } from "../support/folders";

export const newKey = (name = "a.bin") => `account/2026/01/02/${crypto.randomUUID()}-${name}`;

export const failure = (work) =>
  work.then(
    () => ({ code: "no failure" }),
    (error) => error,
  );

export const readAll = async (source) => Buffer.concat(await Array.fromAsync(source.stream()));

export function fileWith(bytes, folder = tempDir()) {
  const path = join(folder, crypto.randomUUID());
  writeFileSync(path, bytes);
  return path;
}

/** The PUT's status, or 0 when the store cut the connection. */
export const put = (url, body, mime = "image/png") =>
  fetch(url, { method: "PUT", headers: { "content-type": mime }, body }).then(
    (response) => response.status,
    () => 0,
  );

function rigFor(open, baseUrl) {
  const rig = {
    storage: open(),
    baseUrl,
    restart() {
      rig.storage = open();
    },
    async begin(size, { key = newKey(), mime = "image/png", expiresInSeconds = 60 } = {}) {
      return { key, ...(await rig.storage.beginUpload({ key, mime, size, baseUrl: rig.baseUrl, expiresInSeconds })) };
    },
    async store(bytes, key = newKey()) {
      await rig.storage.put(key, fileWith(bytes), "image/png");
      return key;
    },
    link: (key, more = {}) =>
      rig.storage.downloadUrl({
        key,
        mime: "image/png",
        filename: "a.png",
        baseUrl: rig.baseUrl,
        expiresInSeconds: 60,
        ...more,
      }),
  };
  return rig;
}

export function diskRig(more = {}) {
  const root = join(tempDir("disk"), "storage");
  const secret = randomBytes(32);
  const refuse = (error) => Response.json({ code: error.code }, { status: ERROR_STATUS[error.code] ?? 500 });
  const app = new Elysia()
    .all("/storage/*", ({ request }) => rig.storage.serve(request).catch(refuse), { parse: "none" })
    .listen({ hostname: "127.0.0.1", port: 0, maxRequestBodySize: 2 ** 32 });
  atEnd(() => app.stop(true));
  const rig = rigFor(() => createDiskStorage({ root, secret, ...more }), `http://127.0.0.1:${app.server.port}`);
  return Object.assign(rig, { root, list: (folder) => readdirSync(join(root, folder)) });
}

export async function s3Rig(settings, tuning = {}) {
  const rig = rigFor(() => createS3Storage(settings, tuning), "");
  await rig.storage.check();
  return rig;
}

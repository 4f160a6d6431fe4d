import { constants, linkSync, renameSync, writeFileSync } from "node:fs";
import { access, copyFile, rename } from "node:fs/promises";
import { ConvertdError, errnoOf } from "../core/errors";
import { fileSource } from "../core/file-source";
import type { ByteSource, Storage } from "../core/storage";
import { sendObject } from "./disk-download";
import { type DiskFolder, flush, objectName, openDiskFolder, removeFile, sizeOf } from "./disk-folder";
import { receiveUpload } from "./disk-upload";
import { attachmentName } from "./download-headers";
import { diskFailure, missingObject } from "./failures";
import { type Grant, signUrl, verifyUrl } from "./signed-url";

export type DiskSettings = {
  root: string;
  secret: Uint8Array;
  /** How long an upload may send nothing before it is dropped. */
  stallSeconds?: number;
};

export function createDiskStorage({ root, secret, stallSeconds = 60 }: DiskSettings): Storage {
  const folder = openDiskFolder(root);
  const pathOf = (key: string): string => folder.pathOf(objectName(key));

  async function serve(request: Request): Promise<Response> {
    if (request.method === "PUT") {
      await receiveUpload(folder, verifyUrl(secret, "PUT", request.url), request, stallSeconds);
      return new Response(null);
    }
    if (request.method !== "GET" && request.method !== "HEAD") {
      throw new ConvertdError("invalid_request", "A storage URL takes PUT, GET or HEAD.");
    }
    const grant = verifyUrl(secret, "GET", request.url);
    return sendObject(folder.pathOf(grant.object), grant, request);
  }

  return {
    bucket: "local",
    async beginUpload({ key, mime, size, baseUrl, expiresInSeconds }) {
      const grant: Grant = { method: "PUT", object: objectName(key), mime: mime.toWellFormed(), size, filename: "" };
      await withDiskErrors(reserve(folder, grant.object));
      return { url: signUrl(secret, grant, baseUrl, expiresInSeconds), token: String(size) };
    },
    freeze: (key, token) => withDiskErrors(freeze(folder, objectName(key), Number(token))),
    open: (key, size) => objectSource(pathOf(key), size),
    async fetch(key, path, signal) {
      signal?.throwIfAborted();
      await linkOrCopy(pathOf(key), path).catch(async (error) => {
        throw (await withDiskErrors(sizeOf(pathOf(key)))) === null ? missingObject() : diskFailure(error);
      });
    },
    async put(key, path, _mime, signal) {
      signal?.throwIfAborted();
      await withDiskErrors(moveIn(folder, path, pathOf(key)));
    },
    async downloadUrl({ key, mime, filename, baseUrl, expiresInSeconds }) {
      const grant: Grant = {
        method: "GET",
        object: objectName(key),
        mime,
        size: 0,
        filename: attachmentName(filename),
      };
      return signUrl(secret, grant, baseUrl, expiresInSeconds);
    },
    async remove(key) {
      // The reservation goes first. A PUT that ends between the two then finds none, and removes its own bytes.
      await withDiskErrors(removeFile(folder.reservationOf(objectName(key))));
      await withDiskErrors(removeFile(pathOf(key)));
      return "erased";
    },
    check: () => withDiskErrors(access(folder.objects, constants.W_OK)),
    serve: (request) => withDiskErrors(serve(request)),
  };
}

async function withDiskErrors<T>(work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw diskFailure(error);
  }
}

async function reserve(folder: DiskFolder, object: string): Promise<void> {
  writeFileSync(folder.reservationOf(object), "");
}

async function freeze(folder: DiskFolder, object: string, signedSize: number): Promise<number | null> {
  const path = folder.pathOf(object);
  const size = await sizeOf(path);
  if (size === null) return null;
  if (size < signedSize) {
    // The power failed between the PUT and now, and took bytes that had not been flushed.
    await reserve(folder, object);
    await removeFile(path);
    return null;
  }
  try {
    await Promise.all([flush(path), folder.flushEntries()]);
    return size;
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return null;
    throw error;
  }
}

function objectSource(path: string, size: number): ByteSource {
  const source = fileSource(path, size);
  const fail = (error: unknown): never => {
    throw errnoOf(error) === "ENOENT" ? missingObject() : diskFailure(error);
  };
  return {
    size,
    read: (offset, length) => source.read(offset, length).catch(fail),
    async *stream() {
      try {
        yield* source.stream();
      } catch (error) {
        fail(error);
      }
    },
  };
}

async function linkOrCopy(from: string, to: string): Promise<void> {
  try {
    linkSync(from, to);
  } catch (error) {
    if (errnoOf(error) === "EEXIST") {
      await removeFile(to);
      return linkOrCopy(from, to);
    }
    if (errnoOf(error) !== "EXDEV") throw error;
    await copyFile(from, to);
  }
}

async function moveIn(folder: DiskFolder, from: string, to: string): Promise<void> {
  try {
    renameSync(from, to);
  } catch (error) {
    if (errnoOf(error) !== "EXDEV") throw error;
    const partial = folder.newPartial();
    try {
      await copyFile(from, partial);
      await rename(partial, to);
    } finally {
      await removeFile(partial);
    }
  }
  await Promise.all([flush(to), folder.flushEntries()]);
}

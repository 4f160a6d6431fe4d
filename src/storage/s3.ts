import { rm, writeFile } from "node:fs/promises";
import {
  AbortMultipartUploadCommand,
  type BucketLocationConstraint,
  CompleteMultipartUploadCommand,
  CreateBucketCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  HeadObjectCommand,
  ListMultipartUploadsCommand,
  ListPartsCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { getSignedUrl } from "@aws-sdk/s3-request-presigner";
import { ConvertdError } from "../core/errors";
import type { Storage } from "../core/storage";
import { MB } from "../core/units";
import { attachment } from "./attachment";
import { diskFailure } from "./failures";
import { createClient, DEFAULT_REGION, isAnswer, type S3Settings, startWatch, type Watch } from "./s3-client";
import { download, type S3Object, upload } from "./s3-transfer";

export type S3Tuning = {
  /** How long the store may be silent before it counts as down. */
  timeoutSeconds?: number;
  /** A larger output is stored in parts of this size; S3 takes at most 5 GiB in one request. */
  partBytes?: number;
};

type Multipart = S3Object & { UploadId: string };

const FREEZE_ATTEMPTS = 3;

export function createS3Storage(settings: S3Settings, tuning: S3Tuning = {}): Storage {
  const { timeoutSeconds = 30, partBytes = 1024 * MB } = tuning;
  const client = createClient(settings, settings.endpoint);
  // The host is part of the signature, so a public address needs a client of its own.
  const signer = settings.public_endpoint ? createClient(settings, settings.public_endpoint) : client;
  const objectOf = (key: string): S3Object => ({ Bucket: settings.bucket, Key: key.toWellFormed() });
  const freezing = new Map<string, Promise<number | null>>();

  async function watched<T>(work: (watch: Watch) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const watch = startWatch(timeoutSeconds, signal);
    try {
      return await work(watch);
    } catch (error) {
      throw watch.explain(error);
    } finally {
      watch.rest();
    }
  }

  async function* read(key: string, Range?: string, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    yield* download(client, { ...objectOf(key), Range }, startWatch(timeoutSeconds, signal));
  }

  return {
    bucket: settings.bucket,
    beginUpload: ({ key, mime, size, expiresInSeconds }) =>
      watched(async (watch) => {
        const create = new CreateMultipartUploadCommand({ ...objectOf(key), ContentType: mime });
        const { UploadId } = await client.send(create, watch.options).catch(async (error) => {
          if (!isAnswer(error, "NoSuchBucket")) throw error;
          await ensureBucket(client, settings, watch);
          return client.send(create, watch.options);
        });
        if (!UploadId) throw new Error("The store gave the upload no id.");
        const url = await signPart(signer, { ...objectOf(key), UploadId }, mime, size, expiresInSeconds);
        return { url, token: UploadId };
      }),
    freeze(key, token) {
      // A store may hide both the upload and the object from a second call while the first completes it.
      const work =
        freezing.get(token) ??
        watched((watch) => freeze(client, { ...objectOf(key), UploadId: token }, watch)).finally(() =>
          freezing.delete(token),
        );
      freezing.set(token, work);
      return work;
    },
    open: (key, size) => ({
      size,
      async read(offset, length) {
        const end = Math.min(size, offset + length);
        if (end <= offset) return new Uint8Array();
        return Buffer.concat(await Array.fromAsync(read(key, `bytes=${offset}-${end - 1}`)));
      },
      stream: () => read(key),
    }),
    async fetch(key, path, signal) {
      try {
        await writeFile(path, read(key, undefined, signal));
      } catch (error) {
        await rm(path, { force: true });
        signal?.throwIfAborted();
        throw error instanceof ConvertdError ? error : diskFailure(error);
      }
    },
    put: (key, path, mime, signal) =>
      watched((watch) => upload(client, { object: objectOf(key), path, mime, partBytes }, watch), signal),
    downloadUrl({ key, mime, filename, expiresInSeconds }) {
      const response = { ResponseContentType: mime, ResponseContentDisposition: attachment(filename) };
      const command = new GetObjectCommand({ ...objectOf(key), ...response });
      return getSignedUrl(signer, command, { expiresIn: expiresInSeconds });
    },
    remove: (key, token) =>
      watched(async ({ options }) => {
        // In this order, an upload that is completed in between is still deleted.
        for (const UploadId of token ? [token] : await unfinishedUploads(client, objectOf(key), options)) {
          const abort = new AbortMultipartUploadCommand({ ...objectOf(key), UploadId });
          await unless(client.send(abort, options), "NoSuchUpload");
        }
        await unless(client.send(new DeleteObjectCommand(objectOf(key)), options), "NoSuchKey");
      }),
    check: () => watched((watch) => ensureBucket(client, settings, watch)),
  };
}

/** Resolves to null when the store refuses with one of the named errors. */
async function unless<T>(call: Promise<T>, ...names: string[]): Promise<T | null> {
  try {
    return await call;
  } catch (error) {
    if (isAnswer(error, ...names)) return null;
    throw error;
  }
}

/** What a crash leaves of a large output. Credentials that may not list these can still delete the object. */
async function unfinishedUploads(
  client: S3Client,
  { Bucket, Key }: S3Object,
  options: Watch["options"],
): Promise<string[]> {
  const list = new ListMultipartUploadsCommand({ Bucket, Prefix: Key });
  const listed = await unless(client.send(list, options), "AccessDenied", "NotImplemented");
  return (listed?.Uploads ?? []).flatMap((upload) => (upload.Key === Key && upload.UploadId ? [upload.UploadId] : []));
}

/** A presigned PutObject could be replayed after the scan. A part's URL dies when its upload is completed. */
function signPart(signer: S3Client, upload: Multipart, mime: string, size: number, expiresIn: number): Promise<string> {
  const command = new UploadPartCommand({ ...upload, PartNumber: 1, ContentLength: size });
  // UploadPart has no ContentType parameter.
  command.middlewareStack.add(
    (next) => (args) => {
      (args.request as { headers: Record<string, string> }).headers["content-type"] = mime;
      return next(args);
    },
    { step: "build" },
  );
  return getSignedUrl(signer, command, { expiresIn, signableHeaders: new Set(["content-type", "content-length"]) });
}

async function freeze(client: S3Client, upload: Multipart, { options }: Watch): Promise<number | null> {
  for (let attempt = 1; ; attempt++) {
    try {
      const part = (await client.send(new ListPartsCommand(upload), options)).Parts?.[0];
      if (part?.Size === undefined) return null;
      const MultipartUpload = { Parts: [{ PartNumber: 1, ETag: part.ETag }] };
      await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload }), options);
      return part.Size;
    } catch (error) {
      if (isAnswer(error, "NoSuchUpload")) break;
      // InvalidPart: another PUT replaced the part after it was listed.
      if (!isAnswer(error, "InvalidPart") || attempt === FREEZE_ATTEMPTS) throw error;
    }
  }
  const head = new HeadObjectCommand({ Bucket: upload.Bucket, Key: upload.Key });
  return (await unless(client.send(head, options), "NotFound"))?.ContentLength ?? null;
}

async function ensureBucket(client: S3Client, settings: S3Settings, { options }: Watch): Promise<void> {
  const { bucket: Bucket, region } = settings;
  if (await unless(client.send(new HeadBucketCommand({ Bucket }), options), "NotFound", "NoSuchBucket")) return;
  // S3 refuses its default region as a constraint.
  const placed = region !== "" && region !== DEFAULT_REGION;
  const CreateBucketConfiguration = placed ? { LocationConstraint: region as BucketLocationConstraint } : undefined;
  const create = new CreateBucketCommand({ Bucket, CreateBucketConfiguration });
  await unless(client.send(create, options), "BucketAlreadyOwnedByYou");
}

import { rm, writeFile } from "node:fs/promises";
import {
  AbortMultipartUploadCommand,
  type BucketLocationConstraint,
  CompleteMultipartUploadCommand,
  CreateBucketCommand,
  CreateMultipartUploadCommand,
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
import { MB, MINUTE_MS } from "../core/units";
import { attachment } from "./download-headers";
import { diskFailure } from "./failures";
import { demandsChecksums } from "./s3-checksums";
import {
  createClient,
  DEFAULT_REGION,
  type IdleTimeout,
  isS3Error,
  nullOn,
  type S3Settings,
  startIdleTimeout,
} from "./s3-client";
import { type Relay, relayUpload, relayUrl } from "./s3-relay";
import { download, type Multipart, type S3Object, upload } from "./s3-transfer";
import { deleteWithVersions } from "./s3-versions";

export type S3Tuning = {
  /** How long the store may be silent before it counts as down. */
  timeoutSeconds?: number;
  /** A larger output is stored in parts of this size; S3 takes at most 5 GiB in one request. */
  partBytes?: number;
  /** Without it, clients always upload straight to the store. */
  relay?: Relay;
};

const FREEZE_ATTEMPTS = 3;
/** A bucket can be given a default retention at any time. */
const ASK_ABOUT_CHECKSUMS_MS = 5 * MINUTE_MS;

export function createS3Storage(settings: S3Settings, tuning: S3Tuning = {}): Storage {
  const { timeoutSeconds = 30, partBytes = 1024 * MB, relay } = tuning;
  const client = createClient(settings, settings.endpoint);
  // The host is part of the signature, so a public address needs a client of its own.
  const signer = settings.public_endpoint ? createClient(settings, settings.public_endpoint) : client;
  const objectOf = (key: string): S3Object => ({ Bucket: settings.bucket, Key: key.toWellFormed() });
  const freezing = new Map<string, Promise<number | null>>();
  let checksums: { areNeeded: Promise<boolean>; askedAt: number } | undefined;

  async function withTimeout<T>(work: (timeout: IdleTimeout) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const timeout = startIdleTimeout(timeoutSeconds, signal);
    try {
      return await work(timeout);
    } catch (error) {
      throw timeout.explain(error);
    } finally {
      timeout.pause();
    }
  }

  function needsChecksums(key: string): Promise<boolean> {
    if (!checksums || performance.now() - checksums.askedAt > ASK_ABOUT_CHECKSUMS_MS) {
      const areNeeded = withTimeout((timeout) => demandsChecksums(client, objectOf(key), timeout));
      checksums = { areNeeded, askedAt: performance.now() };
      areNeeded.catch(() => {
        checksums = undefined;
      });
    }
    return checksums.areNeeded;
  }

  async function* read(key: string, Range?: string, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    yield* download(client, { ...objectOf(key), Range }, startIdleTimeout(timeoutSeconds, signal));
  }

  return {
    bucket: settings.bucket,
    beginUpload: (request) =>
      withTimeout(async (timeout) => {
        const { key, mime, size, expiresInSeconds } = request;
        const create = new CreateMultipartUploadCommand({ ...objectOf(key), ContentType: mime });
        const { UploadId } = await client.send(create, timeout.options).catch(async (error) => {
          if (!isS3Error(error, "NoSuchBucket")) throw error;
          await ensureBucket(client, settings, timeout);
          return client.send(create, timeout.options);
        });
        if (!UploadId) throw new Error("The store gave the upload no id.");
        const multipart = { ...objectOf(key), UploadId };
        if (relay && (await needsChecksums(key))) return { url: relayUrl(relay, multipart, request), token: UploadId };
        return { url: await signPart(signer, multipart, mime, size, expiresInSeconds), token: UploadId };
      }),
    freeze(key, token) {
      // A store may hide both the upload and the object from a second call while the first completes it.
      const work =
        freezing.get(token) ??
        withTimeout((timeout) => freeze(client, { ...objectOf(key), UploadId: token }, timeout)).finally(() =>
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
    put(key, path, mime, signal) {
      const file = { object: objectOf(key), path, mime, partBytes, needsChecksums: () => needsChecksums(key) };
      return withTimeout((timeout) => upload(client, file, timeout), signal);
    },
    downloadUrl({ key, mime, filename, expiresInSeconds }) {
      const response = { ResponseContentType: mime, ResponseContentDisposition: attachment(filename) };
      const command = new GetObjectCommand({ ...objectOf(key), ...response });
      return getSignedUrl(signer, command, { expiresIn: expiresInSeconds });
    },
    remove: (key, token) =>
      withTimeout(async (timeout) => {
        const { options } = timeout;
        // Uploads are aborted before the object is deleted, so one that completes in between is deleted too.
        for (const UploadId of token ? [token] : await unfinishedUploads(client, objectOf(key), options)) {
          const abort = new AbortMultipartUploadCommand({ ...objectOf(key), UploadId });
          await nullOn(client.send(abort, options), "NoSuchUpload");
        }
        return deleteWithVersions(client, objectOf(key), timeout);
      }),
    check: () => withTimeout((timeout) => ensureBucket(client, settings, timeout)),
    relay: relay && ((request) => relayUpload(relay, client, withTimeout, request)),
  };
}

/** Finds the multipart uploads that a crash left unfinished. Credentials that may not list them get none, and no error. */
async function unfinishedUploads(
  client: S3Client,
  { Bucket, Key }: S3Object,
  options: IdleTimeout["options"],
): Promise<string[]> {
  const list = new ListMultipartUploadsCommand({ Bucket, Prefix: Key });
  const listed = await nullOn(client.send(list, options), "AccessDenied", "NotImplemented");
  return (listed?.Uploads ?? []).flatMap((upload) => (upload.Key === Key && upload.UploadId ? [upload.UploadId] : []));
}

/** A presigned PutObject could replace the file after its scan. A part's URL stops working once the upload is complete. */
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

async function freeze(client: S3Client, upload: Multipart, { options }: IdleTimeout): Promise<number | null> {
  for (let attempt = 1; ; attempt++) {
    try {
      const part = (await client.send(new ListPartsCommand(upload), options)).Parts?.[0];
      // SeaweedFS lists no parts for a completed upload, where others say that there is no such upload.
      if (part?.Size === undefined) break;
      const MultipartUpload = { Parts: [{ PartNumber: 1, ETag: part.ETag }] };
      await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload }), options);
      return part.Size;
    } catch (error) {
      if (isS3Error(error, "NoSuchUpload")) break;
      // InvalidPart: another PUT replaced the part after it was listed.
      if (!isS3Error(error, "InvalidPart") || attempt === FREEZE_ATTEMPTS) throw error;
    }
  }
  const head = new HeadObjectCommand({ Bucket: upload.Bucket, Key: upload.Key });
  return (await nullOn(client.send(head, options), "NotFound"))?.ContentLength ?? null;
}

async function ensureBucket(client: S3Client, settings: S3Settings, { options }: IdleTimeout): Promise<void> {
  const { bucket: Bucket, region } = settings;
  if (await nullOn(client.send(new HeadBucketCommand({ Bucket }), options), "NotFound", "NoSuchBucket")) return;
  // S3 refuses its default region as a constraint.
  const placed = region !== "" && region !== DEFAULT_REGION;
  const CreateBucketConfiguration = placed ? { LocationConstraint: region as BucketLocationConstraint } : undefined;
  const create = new CreateBucketCommand({ Bucket, CreateBucketConfiguration });
  await nullOn(client.send(create, options), "BucketAlreadyOwnedByYou");
}

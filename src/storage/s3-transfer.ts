import { createHash } from "node:crypto";
import { addAbortListener } from "node:events";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { addAbortSignal, Readable } from "node:stream";
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  GetObjectCommand,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import { fileSource } from "../core/file-source";
import { MB, SECOND_MS } from "../core/units";
import { diskFailure } from "./failures";
import type { IdleTimeout } from "./s3-client";

export type S3Object = { Bucket: string; Key: string };

export type Multipart = S3Object & { UploadId: string };

/** The SDK can retry a body that is in memory, but not a stream. */
const BUFFERED_BYTES = 4 * MB;
const CLEAN_UP_MS = 2 * SECOND_MS;

export async function* download(
  client: S3Client,
  object: S3Object & { Range?: string },
  timeout: IdleTimeout,
): AsyncGenerator<Uint8Array> {
  try {
    const { Body } = await client.send(new GetObjectCommand(object), timeout.options);
    for await (const chunk of addAbortSignal(timeout.options.abortSignal, Body as Readable)) {
      timeout.pause();
      yield chunk;
      timeout.restart();
    }
  } catch (error) {
    throw timeout.explain(error);
  } finally {
    timeout.pause();
  }
}

export type Upload = {
  object: S3Object;
  path: string;
  mime: string;
  partBytes: number;
  needsChecksums(): Promise<boolean>;
};

export async function upload(
  client: S3Client,
  { object, path, mime, partBytes, needsChecksums }: Upload,
  timeout: IdleTimeout,
): Promise<void> {
  const { size } = await stat(path).catch((error) => {
    throw diskFailure(error);
  });
  // The checksum of a small file costs less than asking whether it is needed.
  const withChecksum = size <= BUFFERED_BYTES || (await unlessAborted(needsChecksums(), timeout));

  const typed = { ...object, ContentType: mime };
  if (size <= partBytes) {
    await sendSlice({ path, start: 0, length: size, withChecksum }, timeout, (body) =>
      client.send(new PutObjectCommand({ ...typed, ...body }), timeout.options),
    );
    return;
  }
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(typed), timeout.options);
  const multipart = { ...object, UploadId };
  try {
    const Parts: CompletedPart[] = [];
    for (let start = 0; start < size; start += partBytes) {
      const PartNumber = Parts.length + 1;
      const slice = { path, start, length: Math.min(partBytes, size - start), withChecksum };
      const { ETag } = await sendSlice(slice, timeout, (body) =>
        client.send(new UploadPartCommand({ ...multipart, PartNumber, ...body }), timeout.options),
      );
      Parts.push({ PartNumber, ETag });
    }
    timeout.restart();
    await client.send(
      new CompleteMultipartUploadCommand({ ...multipart, MultipartUpload: { Parts } }),
      timeout.options,
    );
  } catch (error) {
    const abortSignal = AbortSignal.timeout(CLEAN_UP_MS);
    await client.send(new AbortMultipartUploadCommand(multipart), { abortSignal }).catch(() => {});
    throw error;
  }
}

/** Stops waiting for work that others wait for too, and that must therefore go on. */
async function unlessAborted<T>(work: Promise<T>, { options: { abortSignal } }: IdleTimeout): Promise<T> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _listener = addAbortListener(abortSignal, () => reject(abortSignal.reason));
  return await Promise.race([work, aborted]);
}

type Slice = { path: string; start: number; length: number; withChecksum: boolean };

type Body = { Body: Uint8Array | Readable; ContentLength: number; ContentMD5?: string };

export async function sendSlice<T>(slice: Slice, timeout: IdleTimeout, send: (body: Body) => Promise<T>): Promise<T> {
  const { path, start, length, withChecksum } = slice;
  timeout.restart();
  if (length <= BUFFERED_BYTES) {
    const bytes = await fileSource(path, length, start).read(0, length);
    return send({ Body: bytes, ContentLength: length, ContentMD5: withChecksum ? await md5Of([bytes]) : undefined });
  }
  const ContentMD5 = withChecksum ? await md5Of(readSlice(slice, timeout)) : undefined;
  const stream = Readable.from(readSlice(slice, timeout), { objectMode: false });
  // An error event with no listener would end the process. A failed read stops the bytes, and the timeout reports that.
  stream.on("error", () => {});
  return send({ Body: stream, ContentLength: length, ContentMD5 }).finally(() => stream.destroy());
}

/** Of the checksums that Object Lock takes, MD5 is the one that every S3 store knows. */
async function md5Of(chunks: Uint8Array[] | AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("md5");
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest("base64");
}

async function* readSlice({ path, start, length }: Slice, timeout: IdleTimeout): AsyncGenerator<Uint8Array> {
  for await (const chunk of createReadStream(path, { start, end: start + length - 1, highWaterMark: MB / 4 })) {
    timeout.restart();
    yield chunk;
  }
}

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

export type Upload = { object: S3Object; path: string; mime: string; partBytes: number };

export async function upload(
  client: S3Client,
  { object, path, mime, partBytes }: Upload,
  timeout: IdleTimeout,
): Promise<void> {
  const { size } = await stat(path).catch((error) => {
    throw diskFailure(error);
  });

  async function sendSlice<T>(start: number, length: number, send: (body: Body) => Promise<T>): Promise<T> {
    timeout.restart();
    if (length <= BUFFERED_BYTES) {
      return send({ Body: await fileSource(path, size).read(start, length), ContentLength: length });
    }
    const stream = Readable.from(readSlice(path, start, length, timeout), { objectMode: false });
    // An error event with no listener would end the process. A failed read stops the bytes, and the timeout reports that.
    stream.on("error", () => {});
    return send({ Body: stream, ContentLength: length }).finally(() => stream.destroy());
  }

  const typed = { ...object, ContentType: mime };
  if (size <= partBytes) {
    await sendSlice(0, size, (body) => client.send(new PutObjectCommand({ ...typed, ...body }), timeout.options));
    return;
  }
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(typed), timeout.options);
  const multipart = { ...object, UploadId };
  try {
    const Parts: CompletedPart[] = [];
    for (let start = 0; start < size; start += partBytes) {
      const PartNumber = Parts.length + 1;
      const { ETag } = await sendSlice(start, Math.min(partBytes, size - start), (body) =>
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

type Body = { Body: Uint8Array | Readable; ContentLength: number };

async function* readSlice(
  path: string,
  start: number,
  length: number,
  timeout: IdleTimeout,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of createReadStream(path, { start, end: start + length - 1, highWaterMark: MB / 4 })) {
    timeout.restart();
    yield chunk;
  }
}

import { createWriteStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Static } from "@sinclair/typebox";
import type { FileConverter, FileOrder } from "../../app/local";
import { ConvertdError, type ErrorCode, hasCode, messageOf } from "../../core/errors";
import { SECOND_MS } from "../../core/units";
import type * as schemas from "../../http/api/schemas";
import type { Api } from "./api";

const PARALLEL = 4;
/** Often enough to show progress, and a small part of a key's 60 requests a minute. */
const WAIT_SECONDS = 10;
const CLEAN_UP_SECONDS = 5;
const UNDECLARED = "application/octet-stream";

type Conversion = Static<typeof schemas.Conversion>;
type Output = NonNullable<Conversion["output"]>;

async function upload(api: Api, { input, signal }: FileOrder, own: string[]): Promise<string> {
  const [body, filename] = [Bun.file(input), basename(input)];
  const asked = { filename, size: body.size, mime: UNDECLARED };
  const place = await api.call<Static<typeof schemas.Reservation>>("POST", "/files/presign-upload", signal, asked);
  own.push(place.file_id);
  await api.transfer(place.upload_url, { method: "PUT", headers: { "content-type": UNDECLARED }, body, signal });
  const uploaded = { storage_key: place.storage_key, original_name: filename, declared_mime: UNDECLARED };
  await api.call("POST", `/files/${place.file_id}/finalize`, signal, uploaded);
  return place.file_id;
}

async function convertUpload(api: Api, { request, signal, progress }: FileOrder, fileId: string): Promise<Conversion> {
  const { id } = await api.call<{ id: string }>("POST", "/conversions", signal, {
    input_file_id: fileId,
    target_format: request.target,
    preset: request.preset === undefined ? undefined : { id: request.preset },
    options: request.options,
    preserve_metadata: request.preserveMetadata,
  });
  for (;;) {
    const job = await api.call<Conversion>("GET", `/conversions/${id}?wait=${WAIT_SECONDS}`, signal);
    if (job.completed_at !== null) return job;
    progress(job.progress_pct / 100);
  }
}

async function download(api: Api, { destination, signal }: FileOrder, output: Output): Promise<void> {
  const { body } = await api.transfer(output.download_url, { signal });
  const hasher = new Bun.CryptoHasher("sha256");
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of body ?? []) {
      hasher.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed(), createWriteStream(destination, { flags: "wx" }));
  if (hasher.digest("hex") !== output.sha256) {
    throw new ConvertdError("storage_unavailable", "The download does not match its SHA-256, and was not kept.");
  }
}

export function openRemote(api: Api, interrupt: AbortSignal, note: (message: string) => void): FileConverter {
  let mayDelete = true;
  // Deleting goes on briefly after Ctrl-C, since deleting an input is what cancels its conversion.
  const cleanUp = new AbortController();
  interrupt.addEventListener("abort", () => setTimeout(() => cleanUp.abort(), CLEAN_UP_SECONDS * SECOND_MS).unref());

  async function remove(id: string): Promise<void> {
    try {
      if (mayDelete) await api.call("DELETE", `/files/${id}`, cleanUp.signal);
    } catch (error) {
      if (hasCode(error, "not_found") || !mayDelete) return;
      mayDelete = !hasCode(error, "insufficient_scope");
      note(`Files stay on the server until they expire: ${messageOf(error)}`);
    }
  }

  return {
    parallel: PARALLEL,
    async convert(order) {
      const own: string[] = [];
      try {
        const job = await convertUpload(api, order, await upload(api, order, own));
        if (!job.output) {
          const message = job.error_message ?? "The conversion was cancelled, or its result deleted, on the server.";
          throw new ConvertdError((job.error_code ?? "cancelled") as ErrorCode, message);
        }
        own.push(job.output.file_id);
        await download(api, order, job.output);
        return job.warnings;
      } finally {
        await Promise.all(own.map(remove));
      }
    },
    [Symbol.asyncDispose]: async () => undefined,
  };
}

import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import busboy from "busboy";
import { asConvertdError, ConvertdError } from "../core/errors";
import { MB } from "../core/units";

export type SpooledFile = { path: string; name: string; mime: string; size: number; sha256: string };

export type Form = { fields: Map<string, string>; file?: SpooledFile };

const FIELD_BYTES = 65_536;
const MAX_PARTS = 16;

const invalid = (message: string, field?: string): ConvertdError =>
  new ConvertdError("invalid_request", message, { field });

function parserFor({ headers }: Request): busboy.Busboy {
  const type = headers.get("content-type") ?? "";
  const limits = { fieldSize: FIELD_BYTES, parts: MAX_PARTS };
  try {
    if (/^multipart\/form-data/i.test(type))
      return busboy({ headers: { "content-type": type }, defParamCharset: "utf8", limits });
  } catch {
    // It has no boundary.
  }
  throw invalid("Send multipart/form-data with the parts file and target_format, as curl -F does.");
}

/** Writes the part named `file` to `path` as it arrives. `checkSize` throws once that is too large. */
export async function readForm(request: Request, path: string, checkSize: (bytes: number) => void): Promise<Form> {
  const parser = parserFor(request);
  const form: Form = { fields: new Map() };
  let spooling: Promise<void> | undefined;

  parser.on("field", (name, value, { valueTruncated }) => {
    if (valueTruncated)
      parser.destroy(
        invalid(
          name === "file"
            ? "file must be sent as a file, as in curl -F file=@PATH."
            : `A field may be up to ${FIELD_BYTES} bytes.`,
        ),
      );
    form.fields.set(name, value);
  });
  parser.on("partsLimit", () => parser.destroy(invalid(`The form may have fewer than ${MAX_PARTS} parts.`)));
  parser.on("file", (part, stream, { filename, mimeType }) => {
    if (part !== "file" || spooling) {
      stream.on("error", () => undefined);
      parser.destroy(invalid("Send exactly one file, in the part named file.", "file"));
      return;
    }
    const hasher = new Bun.CryptoHasher("sha256");
    let size = 0;
    async function* counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        size += chunk.length;
        checkSize(size);
        hasher.update(chunk);
        yield chunk;
      }
    }
    spooling = pipeline(stream, counted, createWriteStream(path)).then(
      () => {
        // A part with no type of its own, as Python's requests sends it, reads as text/plain.
        const mime = mimeType === "text/plain" ? "application/octet-stream" : mimeType;
        // Browsers and curl write a quote in a name as %22.
        const name = (filename ?? "").replaceAll("%22", '"').replaceAll("\0", "").slice(-1024).toWellFormed() || "file";
        form.file = { path, name, mime, size, sha256: hasher.digest("hex") };
      },
      (error) => void parser.destroy(error),
    );
  });

  async function* body(): AsyncGenerator<Uint8Array> {
    let total = 0;
    for await (const chunk of request.body ?? []) {
      total += chunk.length;
      checkSize(total - 2 * MB);
      yield chunk;
    }
  }
  try {
    checkSize(Number(request.headers.get("content-length")) - 2 * MB);
    await pipeline(Readable.from(body(), { objectMode: false }), parser);
  } catch (error) {
    throw asConvertdError(error) ?? invalid("The form is cut off or malformed. Send it again.");
  } finally {
    await spooling;
  }
  if (spooling && !form.file) throw new ConvertdError("storage_unavailable", "The server could not write the file.");
  return form;
}

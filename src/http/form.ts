import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { addAbortSignal, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import busboy from "busboy";
import { asConvertdError, ConvertdError } from "../core/errors";
import { writeChunk } from "../core/file-writes";
import { quoted } from "../core/spelling";
import { MB } from "../core/units";
import type { Intake } from "../service/context";
import { requireAllowedSize } from "../service/uploads";
import { removeTree } from "../system/scratch";
import type { Call } from "./endpoint";

// Elysia's multipart parser holds every file in memory, so forms are read here, and their files go to disk.

export type FormFile = {
  /** The name of the form's part, such as `file`. */
  part: string;
  path: string;
  /** The file's name without its folders. */
  name: string;
  /** The file's name as it was sent. */
  fullName: string;
  /** False for a part that has the type of a file and no file name. Both names are then "file". */
  isNamed: boolean;
  mime: string;
  size: number;
  /** Empty unless the request has an Idempotency-Key, since it serves only to know a repeat. */
  sha256: string;
};

/** The files are in the order in which they were sent. */
export type Form = {
  /** The last value of each field. */
  fields: Map<string, string>;
  /** Every value of each field. */
  allValues: Map<string, string[]>;
  files: FormFile[];
};

/** How many fields a form may have, how long each may be, and what its body may hold beside its files. */
export type FieldLimits = { count: number; bytes: number; overheadBytes: number };

/** Which files a form may hold. Each check throws to refuse the form. */
export type FormRules = {
  maxFiles: number;
  fieldLimits?: FieldLimits;
  /** Asked before the body is read, and again as it grows. */
  intake?: Intake;
  /** Called as each file begins. `count` includes this one. */
  checkPart(part: string, count: number): void;
  /** Called for each file that `checkPart` has let in, before its bytes are read. */
  onFile?(file: Pick<FormFile, "name" | "mime">): void;
  /** Called as a file grows, with its size so far and that of all files. */
  checkSize(file: Pick<FormFile, "part" | "name" | "size">, total: number): void;
};

const FEW_FIELDS: FieldLimits = { count: 16, bytes: 256 * 1024, overheadBytes: 2 * MB };

function invalid(message: string, field?: string): ConvertdError {
  return new ConvertdError("invalid_request", message, { field });
}

function parserFor({ headers }: Request, { count, bytes }: FieldLimits): busboy.Busboy {
  const type = headers.get("content-type") ?? "";
  const limits = { fieldSize: bytes, fields: count };
  try {
    if (/^multipart\/form-data/i.test(type)) {
      return busboy({ headers: { "content-type": type }, defParamCharset: "utf8", preservePath: true, limits });
    }
  } catch {
    // The content type names no boundary.
  }
  throw invalid("Send multipart/form-data with the file in the part named file, as curl -F file=@PATH does.");
}

function fieldTooLong(name: string, bytes: number): ConvertdError {
  if (name === "file") return invalid("file must be sent as a file, as in curl -F file=@PATH.");
  return invalid(`The field ${quoted(name)} is longer than ${bytes} bytes.`);
}

function describeFile(part: string, path: string, { filename, mimeType }: busboy.FileInfo): FormFile {
  // Browsers and curl write a quote in a name as %22.
  const fullName = (filename ?? "").replaceAll("%22", '"').replaceAll("\0", "").slice(-1024).toWellFormed();
  const baseName = fullName.split(/[/\\]/).at(-1) ?? "";
  const name = ["", ".", ".."].includes(baseName) ? "file" : baseName;
  // A part with no type of its own, as Python's requests sends it, reads as text/plain.
  const mime = mimeType === "text/plain" ? "application/octet-stream" : mimeType;
  return { part, path, name, fullName: fullName || name, isNamed: fullName !== "", mime, size: 0, sha256: "" };
}

/** Writes the chunks to the file's path, and fills in its size and hash. `onChunk` may throw to stop. */
async function save(
  chunks: AsyncIterable<Buffer>,
  file: FormFile,
  isHashed: boolean,
  onChunk: (bytes: number) => void,
): Promise<void> {
  const hasher = isHashed ? new Bun.CryptoHasher("sha256") : undefined;
  // Opening and closing wait for no disk, and a trip to the thread pool for each costs more than they do.
  const descriptor = openSync(file.path, "w");
  try {
    for await (const chunk of chunks) {
      file.size += chunk.length;
      onChunk(chunk.length);
      hasher?.update(chunk);
      await writeChunk(descriptor, chunk, file.size);
    }
  } finally {
    closeSync(descriptor);
  }
  file.sha256 = hasher?.digest("hex") ?? "";
}

/** Writes the form's files into `folder` as they arrive, one at a time. When it returns or throws, none is open. */
export async function readForm(request: Request, folder: string, rules: FormRules): Promise<Form> {
  const limits = rules.fieldLimits ?? FEW_FIELDS;
  const parser = parserFor(request, limits);
  const form: Form = { fields: new Map(), allValues: new Map(), files: [] };
  // The first fault aborts this signal, which ends the parser and every file's stream.
  const refusal = new AbortController();
  const { signal } = refusal;
  const refuse = (error: unknown): void => refusal.abort(error);
  let allSaved = Promise.resolve();
  let allButLastSaved = allSaved;
  let savedBytes = 0;
  let fieldsLength = 0;

  async function saveFile(stream: Readable, file: FormFile, count: number): Promise<void> {
    if (signal.aborted) return;
    rules.checkPart(file.part, count);
    rules.onFile?.(file);
    await save(addAbortSignal(signal, stream), file, request.headers.has("idempotency-key"), (bytes) => {
      savedBytes += bytes;
      rules.checkSize(file, savedBytes);
    });
  }

  parser.on("field", (name, value, { valueTruncated }) => {
    if (valueTruncated) refuse(fieldTooLong(name, limits.bytes));
    fieldsLength += value.length;
    if (fieldsLength > limits.overheadBytes) {
      refuse(invalid(`The form's fields may hold up to ${limits.overheadBytes} bytes in all.`));
    }
    form.fields.set(name, value);
    form.allValues.set(name, [...(form.allValues.get(name) ?? []), value]);
  });
  parser.on("fieldsLimit", () => refuse(invalid(`The form may have up to ${limits.count} fields.`)));
  parser.on("file", (part, stream, info) => {
    // A stream that waits for its turn has no reader to take an error. The pipeline below reports the same one.
    stream.on("error", () => undefined);
    const file = describeFile(part, join(folder, `${form.files.length}`), info);
    const count = form.files.push(file);
    allButLastSaved = allSaved;
    allSaved = allSaved.then(() => saveFile(stream, file, count)).catch(refuse);
  });

  /** Refuses a body that is too large however its bytes are shared out among the files. */
  function checkBodySize(bytes: number): void {
    const total = bytes - limits.overheadBytes;
    rules.checkSize({ part: "file", name: "", size: total / rules.maxFiles }, total);
  }

  async function* body(): AsyncGenerator<Uint8Array> {
    let received = 0;
    for await (const chunk of request.body ?? []) {
      received += chunk.length;
      checkBodySize(received);
      await rules.intake?.makeRoom(Math.max(savedBytes, received - limits.overheadBytes));
      yield chunk;
      // The parser does not wait for the readers of small files, so without this they would pile up in memory.
      await allButLastSaved;
    }
  }

  const announced = Number(request.headers.get("content-length"));
  checkBodySize(announced);
  // A client that waits for `100 Continue` gets it only when the body is first read, below.
  await rules.intake?.makeRoom(Math.max(1, announced - limits.overheadBytes));
  await pipeline(Readable.from(body(), { objectMode: false }), parser, { signal }).catch(refuse);
  await allSaved;
  if (!signal.aborted) return form;
  throw explainRefusal(signal.reason);
}

function explainRefusal(reason: unknown): ConvertdError {
  const known = asConvertdError(reason);
  if (known) return known;
  if (reason instanceof Error && "syscall" in reason) {
    return new ConvertdError("storage_unavailable", "The server could not write the file.", { cause: reason });
  }
  return invalid("The form is cut off or malformed. Send it again.");
}

/** Lends `use` the form. Afterwards its files are removed, unless storage has taken them. */
export async function withForm<Result>(
  call: Call,
  rules: FormRules,
  use: (form: Form) => Promise<Result>,
): Promise<Result> {
  const folder = call.context.scratch.create("form");
  try {
    const form = await readForm(call.request, folder, {
      ...rules,
      intake: call.caller.intake,
      onFile: call.context.expectUpload,
    });
    call.liftIdleTimeout();
    return await use(form);
  } finally {
    await removeTree(folder);
  }
}

export function missingFile(): ConvertdError {
  return invalid("file is required, and must be sent as a file, as in curl -F file=@PATH.", "file");
}

/** As `withForm`, for a form that must hold exactly one file, in the part named `file`. */
export function withOneFile<Result>(
  call: Call,
  use: (file: FormFile, fields: Map<string, string>) => Promise<Result>,
): Promise<Result> {
  const rules: FormRules = {
    maxFiles: 1,
    checkPart(part, count) {
      if (part !== "file" || count > 1) throw invalid("Send exactly one file, in the part named file.", "file");
    },
    checkSize: ({ size }) => requireAllowedSize(call.context, call.caller, size, "file"),
  };
  return withForm(call, rules, ({ files: [file], fields }) => {
    if (!file) throw missingFile();
    if (file.size === 0) throw invalid("file is empty.", "file");
    return use(file, fields);
  });
}

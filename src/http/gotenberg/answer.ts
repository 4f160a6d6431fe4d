import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stepGathers } from "../../catalog/steps";
import type { JobWithOutputs, StoredFile } from "../../core/records";
import { MB, SECOND_MS } from "../../core/units";
import type { Context } from "../../service/context";
import { requireOutputs } from "../../service/jobs";
import { attachmentName } from "../../storage/download-headers";
import { attachmentHeaders, flatEntry, zipChunks } from "../downloads";
import type { Exchange } from "./exchange";
import { headerText } from "./extra-headers";
import { extensionOf } from "./files";
import { describeOutputs } from "./outputs";
import type { Answer, Output } from "./route";

/** What a request has made. It lies in the exchange's folder, because the job's files are deleted before it is sent. */
export type Result = { path: string; size: number; headers: Record<string, string> };

/** As much of an exchange as a result is made from. A webhook's is made long after its exchange has ended. */
type Asker = { context: Context; folder: string; request: Pick<Request, "headers"> };

type Made = Output & { file: StoredFile };

/** A client that stops reading keeps this much in memory until it is dropped. */
const HELD_IN_MEMORY_BYTES = MB / 4;
/** A response's file is opened just after the handler returns. */
const TIME_TO_OPEN_MS = 2 * SECOND_MS;

/** Gotenberg adds the extension even to a name that has it, and its clients count on that. */
function askedName({ request }: Asker, extension: string): string | undefined {
  const asked = headerText(request.headers.get("gotenberg-output-filename") ?? "");
  const stem = asked.split("/").at(-1);
  return stem ? stem + extension : undefined;
}

/** Some clients take all that follows `filename=` for the name, so a name that needs no more is given only once. */
function fileHeaders(filename: string, mime: string): Record<string, string> {
  const headers = attachmentHeaders(filename, mime);
  const name = attachmentName(filename);
  if (/^[ -~]+$/.test(name) && !/["%;]/.test(name)) headers["content-disposition"] = `attachment; filename="${name}"`;
  return headers;
}

async function writeFiles(
  exchange: Asker,
  answer: Extract<Answer, { as: "files" }>,
  made: Made[],
  path: string,
): Promise<Result["headers"]> {
  const named = made.map(({ file, ...output }) => ({
    ...file,
    name: answer.name?.(output) ?? randomUUID() + output.extension,
  }));
  const [first] = named;
  if (first && named.length === 1) {
    await exchange.context.storage.fetch(first.storageKey, path);
    return fileHeaders(askedName(exchange, extensionOf(first.name)) ?? first.name, first.mime);
  }
  await pipeline(await zipChunks(exchange.context, named.map(flatEntry)), createWriteStream(path));
  return fileHeaders(askedName(exchange, ".zip") ?? `${randomUUID()}.zip`, "application/zip");
}

async function writeJson(
  { context }: Asker,
  { reshape }: Extract<Answer, { as: "json" }>,
  made: Made[],
  path: string,
): Promise<Result["headers"]> {
  const byName = new Map<string, unknown>();
  for (const { file, inputName } of made) {
    const content = await new Response(context.storage.open(file.storageKey, file.sizeBytes).stream()).json();
    byName.set(inputName, reshape ? reshape(content, inputName) : content);
  }
  await Bun.write(path, JSON.stringify(Object.fromEntries(byName)));
  return { "content-type": "application/json; charset=UTF-8", "cache-control": "no-store" };
}

/** Makes one file of a completed job's outputs. */
export async function writeResult(exchange: Asker, answer: Answer, found: JobWithOutputs): Promise<Result> {
  const { inputs, steps, warnings } = found.job;
  const files = requireOutputs(found);
  const outputs = describeOutputs(
    inputs.map(({ name }) => name),
    files.map(({ name }) => name),
    steps.some(stepGathers),
  );
  const made = files.flatMap((file, position) => (outputs[position] ? [{ ...outputs[position], file }] : []));
  const path = join(exchange.folder, "result");
  const headers = await (answer.as === "json"
    ? writeJson(exchange, answer, made, path)
    : writeFiles(exchange, answer, made, path));
  const codes = new Set(warnings.map(({ code }) => code));
  if (codes.size > 0) headers["x-conversion-warnings"] = [...codes].join(", ");
  return { path, size: Bun.file(path).size, headers };
}

export async function resultResponse(exchange: Exchange, result: Result): Promise<Response> {
  const { path, size } = result;
  const headers = { ...result.headers, "content-length": String(size) };
  if (size <= HELD_IN_MEMORY_BYTES) return new Response(await Bun.file(path).bytes(), { headers });
  // Once it is open, the file can be sent to its end though it has been deleted.
  exchange.continueWith(Bun.sleep(TIME_TO_OPEN_MS));
  return new Response(Bun.file(path), { headers });
}

import { createWriteStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Static } from "@sinclair/typebox";
import PQueue from "p-queue";
import {
  asStepsTask,
  type ConversionTask,
  type Result,
  type Runner,
  type StepsTask,
  type Task,
  type TaskFile,
  type Watcher,
} from "../../app/runner";
import { ConvertdError, type ErrorCode, hasCode, messageOf } from "../../core/errors";
import type { FileFacts } from "../../core/facts";
import { quoted } from "../../core/spelling";
import { MB, SECOND_MS } from "../../core/units";
import type * as schemas from "../../http/api/schemas";
import type { Api } from "./api";
import { UNDECLARED_MIME } from "./inputs";

const PARALLEL = 4;
/** Often enough to show progress, and a small part of a key's 60 requests a minute. */
const WAIT_SECONDS = 10;
const CLEAN_UP_SECONDS = 5;
/** A form is one request against the rate limit and a signed upload is two, but a form is held in memory. */
const LARGEST_FORM_BYTES = 8 * MB;
/** What a server answers if it has no job API, if the assets are too many or too large, or if one fails the scan. */
const ASSET_REFUSALS: ErrorCode[] = [
  "not_found",
  "too_many_files",
  "file_too_large",
  "body_too_large",
  "storage_limit_reached",
  "malware_detected",
  "scan_incomplete",
];

type Conversion = Static<typeof schemas.Conversion>;
type Job = Static<typeof schemas.Job>;
type Output = { download_url: string | null; sha256: string | null };

/** What one task has on the server, and how to reach it. */
type Session = {
  api: Api;
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  /** Aborts a little later. Until then, files are still deleted. */
  deadline: AbortSignal;
  /** The files to delete at the end. */
  fileIds: string[];
};

/** Runs a few at a time. After a failure it starts no more, and throws once those under way have ended. */
async function mapInParallel<Item, Mapped>(
  items: readonly Item[],
  work: (item: Item) => Promise<Mapped>,
): Promise<Mapped[]> {
  const queue = new PQueue({ concurrency: PARALLEL });
  try {
    return await queue.addAll(items.map((item) => () => work(item)));
  } finally {
    queue.clear();
    await queue.onIdle();
  }
}

async function uploadToStorage({ api, signal, deadline, fileIds }: Session, path: string): Promise<string> {
  const body = Bun.file(path);
  const filename = basename(path);
  const asked = { filename, size: body.size, mime: UNDECLARED_MIME };
  const place = await api.call<Static<typeof schemas.Reservation>>("POST", "/files/presign-upload", signal, asked);
  fileIds.push(place.file_id);
  await api.transfer(place.upload_url, { method: "PUT", headers: { "content-type": UNDECLARED_MIME }, body, signal });
  const uploaded = { storage_key: place.storage_key, original_name: filename, declared_mime: UNDECLARED_MIME };
  await api.create(`/files/${place.file_id}/finalize`, uploaded, signal, deadline);
  return place.file_id;
}

async function upload(session: Session, path: string): Promise<string> {
  const content = Bun.file(path);
  if (content.size > LARGEST_FORM_BYTES) return uploadToStorage(session, path);
  const form = new FormData();
  form.set("file", new File([await content.bytes()], basename(path), { type: UNDECLARED_MIME }));
  const { id } = await session.api.create<{ id: string }>("/files", form, session.signal, session.deadline);
  session.fileIds.push(id);
  return id;
}

/** Uploads one of a job's files, and returns what the job calls it by. */
async function uploadForJob(session: Session, { path, name, password }: TaskFile): Promise<object> {
  try {
    // The server takes no name with a control character or a backslash.
    return { file_id: await upload(session, path), name: name.replace(/[\p{Cc}\\]/gu, "_"), password };
  } catch (error) {
    if (!(error instanceof ConvertdError)) throw error;
    throw new ConvertdError(error.code, `${quoted(name)} was not uploaded. ${error.message}`);
  }
}

export function resultOf(
  { api, signal }: Pick<Session, "api" | "signal">,
  name: string,
  { download_url, sha256 }: Output,
): Result {
  async function saveAs(path: string): Promise<void> {
    if (!download_url) throw new ConvertdError("not_found", `${quoted(name)} has been deleted on the server.`);
    const { body } = await api.transfer(download_url, { signal });
    const hasher = new Bun.CryptoHasher("sha256");
    async function* hashed(): AsyncGenerator<Uint8Array> {
      for await (const chunk of body ?? []) {
        hasher.update(chunk);
        yield chunk;
      }
    }
    await pipeline(hashed(), createWriteStream(path, { flags: "wx" }));
    if (hasher.digest("hex") !== sha256) {
      throw new ConvertdError("storage_unavailable", "The download does not match its SHA-256, and was not kept.");
    }
  }
  return { name, saveAs };
}

function outputIds(work: Conversion | Job): string[] {
  if ("outputs" in work) return work.outputs.map(({ file_id }) => file_id);
  return work.output ? [work.output.file_id] : [];
}

/** Queues a conversion or a job and waits for its end. Its outputs join the files to delete. */
async function queueAndWait<Work extends Conversion | Job>(
  { api, signal, deadline, fileIds }: Session,
  collection: "/conversions" | "/jobs",
  request: object,
  progress: (work: Work) => void,
): Promise<Work> {
  const { id } = await api.create<{ id: string }>(collection, request, signal, deadline);
  const path = `${collection}/${id}`;
  try {
    for (;;) {
      const work = await api.call<Work>("GET", `${path}?wait=${WAIT_SECONDS}`, signal);
      fileIds.push(...outputIds(work));
      if (work.completed_at !== null) return work;
      progress(work);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    // Work that has just ended cannot be cancelled, and has outputs that no answer has named yet.
    const last = await api
      .call<Work>("POST", `${path}/cancel`, deadline)
      .catch(() => api.call<Work>("GET", path, deadline));
    fileIds.push(...outputIds(last));
    throw error;
  }
}

export function failureOf({ error_code, error_message }: Conversion | Job, subject: string): ConvertdError {
  const message = error_message ?? `The ${subject} was cancelled, or its result deleted, on the server.`;
  return new ConvertdError((error_code ?? "cancelled") as ErrorCode, message);
}

/** This keeps to the calls that a server without the job API has too. */
async function runConversion(session: Session, { inputs, request }: ConversionTask, watcher: Watcher): Promise<void> {
  const body = {
    input_file_id: await uploadToStorage(session, inputs[0].path),
    target_format: request.target,
    preset: request.preset === undefined ? undefined : { id: request.preset },
    options: request.options,
    preserve_metadata: request.preserveMetadata,
  };
  const progress = ({ progress_pct }: Conversion): void => watcher.progress(progress_pct / 100);
  const conversion = await queueAndWait(session, "/conversions", body, progress);
  if (!conversion.output) throw failureOf(conversion, "conversion");
  await watcher.deliver([resultOf(session, inputs[0].name, conversion.output)], conversion.warnings);
}

async function runJob(session: Session, task: StepsTask, assets: object[], watcher: Watcher): Promise<void> {
  const body = {
    inputs: await mapInParallel(task.inputs, (input) => uploadForJob(session, input)),
    assets,
    steps: task.steps,
    preserve_metadata: task.preserveMetadata,
  };
  const job = await queueAndWait<Job>(session, "/jobs", body, ({ progress }) => watcher.progress(progress / 100));
  if (job.status !== "completed") throw failureOf(job, "job");
  const results = job.outputs.map((output) => resultOf(session, output.filename, output));
  await watcher.deliver(results, job.warnings);
}

/** Runs tasks on a server, and deletes each upload and output there once it is no longer needed. */
export function openRemote(api: Api, interrupt: AbortSignal, note: (message: string) => void): Runner {
  const cleanUp = new AbortController();
  interrupt.addEventListener("abort", () => setTimeout(() => cleanUp.abort(), CLEAN_UP_SECONDS * SECOND_MS).unref());
  let mayDelete = true;
  let hasWarned = false;

  async function remove(id: string): Promise<void> {
    try {
      if (mayDelete) await api.call("DELETE", `/files/${id}`, cleanUp.signal);
    } catch (error) {
      if (hasCode(error, "not_found")) return;
      if (hasCode(error, "insufficient_scope")) mayDelete = false;
      if (!hasWarned) note(`Files stay on the server until they expire: ${messageOf(error)}`);
      hasWarned = true;
    }
  }

  function openSession(signal: AbortSignal): Session & AsyncDisposable {
    const fileIds: string[] = [];
    async function removeAll(): Promise<void> {
      await mapInParallel(fileIds, remove);
    }
    return { api, signal, deadline: cleanUp.signal, fileIds, [Symbol.asyncDispose]: removeAll };
  }

  // A command's jobs share their assets, so each is uploaded once and stays until the last job has ended.
  const assetSession = openSession(interrupt);
  const assetUploads = new Map<TaskFile, Promise<object>>();

  function uploadAsset(asset: TaskFile): Promise<object> {
    const uploaded = assetUploads.get(asset) ?? uploadForJob(assetSession, asset);
    assetUploads.set(asset, uploaded);
    return uploaded;
  }

  async function runAsJob(session: Session, task: Task, watcher: Watcher): Promise<void> {
    await runJob(session, asStepsTask(task), await mapInParallel(task.assets, uploadAsset), watcher);
  }

  /** Only a job can have assets. Where the server will not take them, the page is still converted, by itself. */
  async function runPage(session: Session, task: ConversionTask, watcher: Watcher): Promise<void> {
    try {
      await runAsJob(session, task, watcher);
    } catch (error) {
      if (!hasCode(error, ...ASSET_REFUSALS)) throw error;
      const message = `The files that the page names are left out, because the server did not take them: ${error.message}`;
      const deliver: Watcher["deliver"] = (results, warnings) =>
        watcher.deliver(results, [{ code: "links_ignored", message }, ...warnings]);
      await runConversion(session, task, { ...watcher, deliver });
    }
  }

  return {
    parallel: PARALLEL,
    async run(task, watcher) {
      await using session = openSession(watcher.signal);
      if (task.kind === "steps") await runAsJob(session, task, watcher);
      else if (task.assets.length > 0) await runPage(session, task, watcher);
      else await runConversion(session, task, watcher);
    },
    async readFacts({ path }, signal) {
      await using session = openSession(signal);
      return await api.call<FileFacts>("GET", `/files/${await upload(session, path)}/facts`, signal);
    },
    [Symbol.asyncDispose]: assetSession[Symbol.asyncDispose],
  };
}

import { join } from "node:path";
import { isHostAllowed } from "../../core/allowed-hosts";
import { mapConcurrently } from "../../core/concurrency";
import type { DownloadFailure } from "../../core/downloader";
import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { isObject } from "../api/one-request";
import { dispositionName } from "./disposition";
import type { Exchange } from "./exchange";
import { HEADERS_EXPECTED, parseExtraHeaders } from "./extra-headers";
import { readJsonList, refuse } from "./fields";
import { formRules, sentFile } from "./receive";
import type { Form, SentFile } from "./route";

// The files that `downloadFrom` names join those of the form, and from there on are treated as uploads.

const FIELD = "downloadFrom";
const DOWNLOADS_AT_ONCE = 6;
const LIMIT_STATUSES = { host: 403, size: 413 };

/** The form's part that each value of an entry's `field` stands for. */
const PARTS = new Map([
  ["embedded", "embeds"],
  ["watermark", "watermark"],
  ["stamp", "stamp"],
]);

type Download = { url: URL; headers: Record<string, string>; part: string };

function readEntry(entry: unknown, position: number, allowedHosts: readonly string[]): Download {
  function refuseKey(key: string, why: string, status?: number): never {
    refuse(FIELD, `has an entry, number ${position + 1}, whose ${key} ${why}`, status);
  }
  if (!isObject(entry)) refuse(FIELD, "must be a list of objects, each with a url");
  // Gotenberg reads keys in any case, and clients written in C# or Go count on that.
  const given = new Map(Object.entries(entry).map(([key, value]) => [key.toLowerCase(), value ?? undefined]));

  const address = given.get("url");
  const url = typeof address === "string" ? URL.parse(address) : null;
  if (!url || !["http:", "https:"].includes(url.protocol)) refuseKey("url", "must be an http or https URL");
  if (url.username || url.password)
    refuseKey("url", "must hold no name and password. Put Authorization in extraHttpHeaders");
  if (!isHostAllowed(url, allowedHosts))
    refuseKey("url", `names ${url.host}, which is not in fetch.allowed_hosts`, 403);

  const headers =
    parseExtraHeaders(given.get("extrahttpheaders")) ?? refuseKey("extraHttpHeaders", `must be ${HEADERS_EXPECTED}`);
  const embedded = given.get("embedded") ?? false;
  if (typeof embedded !== "boolean") refuseKey("embedded", "must be true or false");
  const field = given.get("field") ?? "";
  if (field === "") return { url, headers, part: embedded ? "embeds" : "files" };
  const part = typeof field === "string" ? PARTS.get(field) : undefined;
  return { url, headers, part: part ?? refuseKey("field", `must be one of ${[...PARTS.keys()].join(", ")}`) };
}

function readDownloads(form: Pick<Form, "fields">, allowedHosts: readonly string[]): Download[] {
  return (readJsonList(form, FIELD) ?? []).map((entry, position) => readEntry(entry, position, allowedHosts));
}

function refuseDownload({ url }: Download, { reason, limit }: DownloadFailure): never {
  // The query is not shown, because it may hold a token.
  const shown = quoted(url.origin + url.pathname);
  refuse(FIELD, `names ${shown}, which was not fetched, because ${reason}`, limit ? LIMIT_STATUSES[limit] : 400);
}

/** Adds the files that the form names to those that it holds. Nothing is fetched unless every entry is in order. */
export async function withDownloads(exchange: Exchange, form: Form): Promise<Form> {
  const { context, request, closing, folder } = exchange;
  const downloads = readDownloads(form, context.policy.fetch.allowed_hosts);
  if (downloads.length === 0) return form;
  const rules = formRules(exchange);
  rules.checkPart(FIELD, form.files.length + downloads.length);

  const download = context.newDownloader();
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  let totalBytes = form.files.reduce((sum, { size }) => sum + size, 0);

  async function fetchFile(entry: Download, position: number): Promise<SentFile> {
    const path = join(folder, `download-${position}`);
    const outcome = await download(entry, path, stop.signal);
    if (closing.aborted) throw new ConvertdError("server_stopping", "The server is stopping. Try again.");
    if ("reason" in outcome) refuseDownload(entry, outcome);
    const name = dispositionName(outcome.headers.get("content-disposition") ?? "");
    if (!name) refuseDownload(entry, { reason: "its server sent no Content-Disposition header with a filename" });
    const file = sentFile({ part: entry.part, name, size: Bun.file(path).size, path });
    totalBytes += file.size;
    rules.checkSize(file, totalBytes);
    await rules.intake?.makeRoom(totalBytes);
    return file;
  }

  /** The first failure ends the other downloads, and is the one that is reported. */
  function abortOthers(error: unknown): never {
    abort();
    throw error;
  }

  // Not AbortSignal.any: a signal that lives as long as the server would keep a record of every request.
  for (const signal of [request.signal, closing]) signal.addEventListener("abort", abort);
  try {
    const fetched = await mapConcurrently(downloads, DOWNLOADS_AT_ONCE, (entry, position) =>
      fetchFile(entry, position).catch(abortOthers),
    );
    return { ...form, files: [...form.files, ...fetched] };
  } finally {
    closing.removeEventListener("abort", abort);
  }
}

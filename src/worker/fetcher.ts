import { randomUUID } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { join } from "node:path";
import PQueue from "p-queue";
import type { FetchedFile, FetchRequest, RunContext } from "../catalog/engine";
import { CONNECTION_HEADER } from "../catalog/options/web-requests";
import { isHostAllowed } from "../core/allowed-hosts";
import type { Downloader, DownloadFailure } from "../core/downloader";
import { asConvertdError, ConvertdError, errnoOf, hasCode } from "../core/errors";
import { quoted } from "../core/spelling";
import { MB, SECOND_MS } from "../core/units";
import { type Answer, openRequest } from "./outgoing-request";

// Engines have no network. What a page names on a host that the operator allows is fetched here, and handed over as a file.

const REQUESTS_AT_ONCE = 6;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Scripts ask for data with POST too. Printing a page never needs a method that only changes things. */
const RELAYED_METHODS = ["GET", "HEAD", "OPTIONS", "POST"];

/** The config's [fetch] table. */
export type FetchSettings = {
  allowed_hosts: readonly string[];
  max_file_mb: number;
  max_job_mb: number;
  max_job_requests: number;
  max_redirects: number;
  timeout_seconds: number;
};

type FetchContext = Pick<RunContext, "workDir" | "signal" | "scan" | "warn">;

export type Fetcher = (
  address: string,
  context: FetchContext,
  request?: FetchRequest,
) => Promise<FetchedFile | undefined>;

/** One job's settings, and what it has used of them. */
type Allowance = { settings: FetchSettings; bytes: number; requests: number };

/** Its message completes "… was not fetched, because". */
class Refusal extends Error {
  constructor(
    message: string,
    readonly details: { status?: number; limit?: DownloadFailure["limit"] } = {},
  ) {
    super(message);
  }
}

function allowedUrl(address: string, { allowed_hosts }: FetchSettings, base?: URL): URL | undefined {
  const url = URL.parse(address, base?.href);
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) return undefined;
  return isHostAllowed(url, allowed_hosts) ? url : undefined;
}

function requireBytesLeft({ bytes, settings }: Allowance): void {
  if (bytes <= settings.max_job_mb * MB) return;
  throw new Refusal(`the job has reached fetch.max_job_mb, ${settings.max_job_mb} MB`, { limit: "size" });
}

function headersOf({ headers = {} }: FetchRequest): Record<string, string> {
  const sent = new Headers({ "user-agent": "convertd", "accept-encoding": "identity" });
  for (const [name, value] of Object.entries(headers)) if (!CONNECTION_HEADER.test(name)) sent.set(name, value);
  return Object.fromEntries(sent);
}

function send(allowance: Allowance, url: URL, request: FetchRequest, signal: AbortSignal): Promise<Answer> {
  const { method = "GET", base64Body } = request.relay ?? {};
  if (!RELAYED_METHODS.includes(method)) throw new Refusal(`only ${RELAYED_METHODS.join(", ")} are sent`);
  const { max_job_requests } = allowance.settings;
  requireBytesLeft(allowance);
  allowance.requests++;
  if (allowance.requests > max_job_requests) {
    throw new Refusal(`the job has reached fetch.max_job_requests, ${max_job_requests}`);
  }
  const body = base64Body === undefined ? undefined : Buffer.from(base64Body, "base64");
  return openRequest(url.href, { method, headers: headersOf(request), body, signal });
}

async function followRedirects(
  allowance: Allowance,
  first: URL,
  request: FetchRequest,
  signal: AbortSignal,
): Promise<{ response: Answer; url: URL }> {
  const { settings } = allowance;
  let url = first;
  let carried = request;
  for (let redirects = request.relay?.redirectsBefore ?? 0; redirects <= settings.max_redirects; redirects++) {
    const response = await send(allowance, url, carried, signal);
    if (request.relay) return { response, url };
    const location = response.headers.get("location");
    if (!REDIRECT_STATUSES.includes(response.status) || location === null) return { response, url };
    response[Symbol.dispose]();
    const next = allowedUrl(location, settings, url);
    if (!next)
      throw new Refusal("it redirects to an address that fetch.allowed_hosts does not allow", { limit: "host" });
    if (next.origin !== url.origin) carried = {};
    url = next;
  }
  throw new Refusal(`it redirects more often than fetch.max_redirects, ${settings.max_redirects}`);
}

async function saveBody(allowance: Allowance, response: Answer, path: string): Promise<void> {
  const encoding = response.headers.get("content-encoding")?.toLowerCase() || "identity";
  // Untrusted bytes are decompressed only in the sandbox.
  if (encoding !== "identity") throw new Refusal("its server sent it compressed, though asked not to");
  const { max_file_mb } = allowance.settings;
  // An engine can write in this folder, so a name that is already there, perhaps as a link, is never opened.
  await using file = await open(path, "wx");
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    allowance.bytes += chunk.length;
    if (size > max_file_mb * MB)
      throw new Refusal(`it is larger than fetch.max_file_mb, ${max_file_mb} MB`, { limit: "size" });
    requireBytesLeft(allowance);
    await file.appendFile(chunk);
  }
}

async function download(
  allowance: Allowance,
  first: URL,
  request: FetchRequest,
  path: string,
  stop: AbortSignal,
): Promise<{ fetched: FetchedFile; headers: Headers }> {
  const { timeout_seconds } = allowance.settings;
  const timeout = AbortSignal.timeout(Math.ceil(timeout_seconds * SECOND_MS));
  const connection = new AbortController();
  try {
    const signal = AbortSignal.any([stop, timeout, connection.signal]);
    const { response, url } = await followRedirects(allowance, first, request, signal);
    const { status, headers } = response;
    const isSuccess = status >= 200 && status < 300;
    if (!isSuccess && !request.relay) throw new Refusal(`its server answered ${status}`, { status });
    await saveBody(allowance, response, path);
    const file = { path, mime: headers.get("content-type") ?? "application/octet-stream", url: url.href };
    return { fetched: request.relay ? { ...file, answer: { status, headers: [...headers] } } : file, headers };
  } catch (error) {
    if (!timeout.aborted) throw error;
    throw new Refusal(`it took longer than fetch.timeout_seconds, ${timeout_seconds} s`);
  } finally {
    connection.abort();
  }
}

function reasonFor(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (hasCode(error, "malware_detected")) return `the scan found ${error.details.threat}`;
  if (error instanceof ConvertdError) return "it could not be scanned";
  return `the request failed (${errnoOf(error) ?? "no answer"})`;
}

/** Makes the fetcher of one job. It never throws, and warns with the reason when an allowed address is left out. */
export function createFetcher(settings: FetchSettings): Fetcher {
  const allowance = { settings, bytes: 0, requests: 0 };
  const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  return async (address, { workDir, signal, scan, warn }, request = {}) => {
    const url = allowedUrl(address, settings);
    if (!url) return void request.onFailure?.({ reason: "fetch.allowed_hosts does not allow it", isForbidden: true });
    const path = join(workDir, `fetched-${randomUUID()}`);
    return queue.add(async () => {
      try {
        signal.throwIfAborted();
        const { fetched } = await download(allowance, url, request, path, signal);
        await scan(path);
        return fetched;
      } catch (error) {
        await rm(path, { force: true }).catch(() => undefined);
        // The query and parameters are not shown, because they may hold a token.
        const shown = quoted(url.origin + url.pathname.replace(/;.*/, ""));
        const reason = reasonFor(error);
        if (!signal.aborted) warn("links_ignored", `${shown} was not fetched, because ${reason}.`);
        request.onFailure?.({ reason, status: error instanceof Refusal ? error.details.status : undefined });
        return undefined;
      }
    });
  };
}

/** For files that a request names instead of uploading them. */
export function createDownloader(settings: FetchSettings): Downloader {
  const allowance = { settings, bytes: 0, requests: 0 };
  return async ({ url, headers }, path, signal) => {
    if (!allowedUrl(url.href, settings)) return { reason: "fetch.allowed_hosts does not allow it", limit: "host" };
    try {
      return await download(allowance, url, { headers }, path, signal);
    } catch (error) {
      // A full disk is no fault of the other server.
      if (asConvertdError(error)) throw error;
      return { reason: reasonFor(error), limit: error instanceof Refusal ? error.details.limit : undefined };
    }
  };
}

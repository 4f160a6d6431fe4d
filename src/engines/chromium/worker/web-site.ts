import { readFile } from "node:fs/promises";
import type { FetchedFile, FetchFailure } from "../../../catalog/engine";
import { CONNECTION_HEADER } from "../../../catalog/options/web-requests";
import { ConvertdError } from "../../../core/errors";
import { quoted } from "../../../core/spelling";
import { MB } from "../../../core/units";
import { isAmong } from "./checks";
import { asHeaderBytes, asHeaderText } from "./credentials";
import { shownAddress } from "./page-origin";
import { NO_SCRIPTS, type Site, type Visit } from "./site";
import type { Answer, PausedRequest } from "./tab";

type Relayed = { answer?: Answer; failure?: FetchFailure };

const MAX_BODY_MB = 1;

/** Both of these stay open for as long as the page does, and the server hands over only whole answers. */
const isEndless = ({ resourceType, request }: PausedRequest): boolean =>
  resourceType === "EventSource" || request.headers.Accept === "text/event-stream";

const isRedirect = ({ status, headers }: Answer): boolean => status >= 300 && status < 400 && "location" in headers;

async function answerOf({ path, answer }: FetchedFile, runsScripts: boolean): Promise<Answer> {
  const headers = (answer?.headers ?? []).map(([name, value]) => [name, asHeaderText(value)] as const);
  const kept = headers.filter(([name]) => name !== "set-cookie" && !CONNECTION_HEADER.test(name));
  return {
    status: answer?.status ?? 200,
    // The name is spelled differently from the server's own policy, so both are sent, and both hold.
    headers: { ...Object.fromEntries(kept), ...(!runsScripts && { "Content-Security-Policy": NO_SCRIPTS }) },
    cookies: headers.filter(([name]) => name === "set-cookie").map(([, value]) => value),
    body: await readFile(path),
  };
}

function unreachable(url: string, failure: FetchFailure | undefined): ConvertdError {
  const message = `${quoted(shownAddress(url))} was not fetched, because ${failure?.reason ?? "it cannot be reached"}.`;
  return new ConvertdError(failure?.isForbidden ? "host_not_allowed" : "page_unreachable", message);
}

/**
 * A page on the web, under its own address. The server relays each request and each answer, so Chromium follows
 * redirects, keeps cookies and guards origins as it always does. A header or footer finds its files in `assets`.
 */
export function createWebSite(address: URL, visit: Visit, failOnStatus: string, assets: Site): Site {
  const { downloads, credentials, resources, runsScripts } = visit;
  let fault: ConvertdError | undefined;
  /** How many redirects led to each request, by Chromium's id for it. */
  const redirectCounts = new Map<string, number>();

  async function relay({ request, requestId, redirectedRequestId }: PausedRequest): Promise<Relayed> {
    const redirects = redirectedRequestId ? (redirectCounts.get(redirectedRequestId) ?? 0) + 1 : 0;
    if (redirects > 0) redirectCounts.set(requestId, redirects);
    const { url, method, postDataEntries = [] } = request;
    const body = Buffer.concat(postDataEntries.map(({ bytes = "" }) => Buffer.from(bytes, "base64")));
    if (body.length > MAX_BODY_MB * MB) return { failure: { reason: `it sends more than ${MAX_BODY_MB} MB` } };
    const own = Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), asHeaderBytes(value)]);
    const { file, failure } = await downloads.send({
      url,
      headers: { ...Object.fromEntries(own), ...credentials.headersFor(new URL(url)) },
      relay: { method, redirectsBefore: redirects, base64Body: body.length > 0 ? body.toString("base64") : undefined },
    });
    return file ? { answer: await answerOf(file, runsScripts) } : { failure };
  }

  function faultOf(url: string, { answer, failure }: Relayed): ConvertdError | undefined {
    if (!answer) return unreachable(url, failure);
    if (isRedirect(answer) || !isAmong(answer.status, failOnStatus)) return undefined;
    const message = `${quoted(shownAddress(url))} was answered with ${answer.status}, which fail_on_status lists.`;
    return new ConvertdError("page_check_failed", message);
  }

  return {
    pageUrl: address.href,
    isOnWeb: true,
    untitled: address.hostname,
    get: assets.get,

    requirePage() {
      if (fault) throw fault;
    },

    async open(paused) {
      const relayed = await relay(paused);
      fault ??= faultOf(paused.request.url, relayed);
      return fault ? undefined : relayed.answer;
    },

    async load(paused) {
      const { url } = paused.request;
      const { answer } = isEndless(paused) ? ({} as Relayed) : await relay(paused);
      if (!answer || answer.status >= 400) resources.leaveOut(url, answer?.status);
      else resources.noteAnswer(url, answer.status);
      return answer;
    },
  };
}

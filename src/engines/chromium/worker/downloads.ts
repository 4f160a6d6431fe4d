import type { Download, Need } from "../protocol";

type Result = Omit<Download, "id">;

/** The requests that a page makes, on their way to the server and back. */
export type Downloads = {
  /** Reads an address, with its redirects. Each is asked for once. */
  get(url: string, headers: Record<string, string>): Promise<Result>;
  /** Has the server make one request, each time that it is called. */
  send(request: Omit<Need, "id">): Promise<Result>;
  /** Resolves once the server has something to fetch, or is still fetching. */
  whenWanted(): Promise<void>;
  /** The needs that the server has not been told of. */
  takeNeeds(): Need[];
  deliver(downloads: Download[]): void;
};

/** A script can ask for addresses without end. */
const MAX_REQUESTS = 5000;
const MAX_ADDRESS_LENGTH = 8192;
const MOST_AT_ONCE = 16;

export function createDownloads(): Downloads {
  const byAddress = new Map<string, Promise<Result>>();
  const waiting = new Map<number, (result: Result) => void>();
  const untold: Need[] = [];
  let count = 0;
  let onAsked: (() => void) | undefined;

  async function send(request: Omit<Need, "id">): Promise<Result> {
    if (count >= MAX_REQUESTS) return { failure: { reason: `the page has made ${MAX_REQUESTS} requests` } };
    if (request.url.length > MAX_ADDRESS_LENGTH) return { failure: { reason: "its address is too long" } };
    const id = count++;
    const { promise, resolve } = Promise.withResolvers<Result>();
    waiting.set(id, resolve);
    untold.push({ ...request, id });
    onAsked?.();
    return promise;
  }

  return {
    send,

    async get(url, headers) {
      const asking = byAddress.get(url) ?? send({ url, headers });
      if (count < MAX_REQUESTS) byAddress.set(url, asking);
      const result = await asking;
      if (result.file && !byAddress.has(result.file.url)) byAddress.set(result.file.url, asking);
      return result;
    },

    async whenWanted() {
      if (waiting.size > 0) return;
      await new Promise<void>((resolve) => {
        onAsked = resolve;
      });
    },

    takeNeeds() {
      const underWay = waiting.size - untold.length;
      return untold.splice(0, MOST_AT_ONCE - underWay);
    },

    deliver(downloads) {
      for (const download of downloads) {
        waiting.get(download.id)?.(download);
        waiting.delete(download.id);
      }
    },
  };
}

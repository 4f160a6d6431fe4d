import type { Download } from "../protocol";

/** The addresses that a page asks for, on their way to the server and back. Each is asked for once. */
export type Downloads = {
  get(url: string): Promise<Download>;
  /** Resolves once there are addresses that the server has not been told of. */
  nextNeeds(): Promise<string[]>;
  deliver(downloads: Download[]): void;
};

/** A script can ask for addresses without end. */
const MAX_ADDRESSES = 5000;
const MAX_ADDRESS_LENGTH = 8192;
const MOST_AT_ONCE = 16;

/** A page names its files within moments of each other, and those of one round are fetched side by side. */
const GATHER_MS = 5;

export function createDownloads(): Downloads {
  const asked = new Map<string, PromiseWithResolvers<Download>>();
  const untold: string[] = [];
  let onAsked: (() => void) | undefined;
  return {
    async get(url) {
      const known = asked.get(url);
      if (known) return known.promise;
      if (asked.size >= MAX_ADDRESSES || url.length > MAX_ADDRESS_LENGTH) return { url };
      const answer = Promise.withResolvers<Download>();
      asked.set(url, answer);
      untold.push(url);
      onAsked?.();
      return answer.promise;
    },

    async nextNeeds() {
      if (untold.length === 0) {
        await new Promise<void>((resolve) => {
          onAsked = resolve;
        });
        await Bun.sleep(GATHER_MS);
      }
      return untold.splice(0, MOST_AT_ONCE);
    },

    deliver(downloads) {
      for (const download of downloads) {
        asked.get(download.url)?.resolve(download);
        const finalUrl = download.file?.finalUrl;
        if (!finalUrl || asked.has(finalUrl)) continue;
        asked.set(finalUrl, Promise.withResolvers());
        asked.get(finalUrl)?.resolve({ ...download, url: finalUrl });
      }
    },
  };
}

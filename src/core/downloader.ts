/** `reason` completes "… was not fetched, because". `limit` tells if the operator's hosts or sizes were in the way. */
export type DownloadFailure = { reason: string; limit?: "host" | "size" };

/**
 * Saves what an allowed URL serves at `path`, within the config's [fetch] limits. Its calls share one job's allowance.
 * The headers do not follow a redirect to another origin. The file is not scanned.
 */
export type Downloader = (
  request: { url: URL; headers: Record<string, string> },
  path: string,
  signal: AbortSignal,
) => Promise<{ headers: Headers } | DownloadFailure>;

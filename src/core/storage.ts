/** Bytes that can be read in any order, and more than once, without being held in memory. */
export type ByteSource = {
  size: number;
  /** Returns fewer than `length` bytes only at the end of the source. */
  read(offset: number, length: number): Promise<Uint8Array>;
  stream(): AsyncIterable<Uint8Array>;
};

export type UrlRequest = {
  key: string;
  mime: string;
  /** The service's root address as this client sees it, with no final slash. */
  baseUrl: string;
  expiresInSeconds: number;
};

/** `hidden` means that the object cannot be read any more, but a versioned bucket would not give up its bytes. */
export type Removal = "erased" | "hidden";

/**
 * Where the bytes are kept. A store that is down or full throws `storage_unavailable`;
 * reading an object that does not exist throws `not_found`.
 */
export type Storage = {
  bucket: string;
  /** Signs a PUT of exactly `size` bytes of type `mime`. The token names this upload in later calls. */
  beginUpload(request: UrlRequest & { size: number }): Promise<{ url: string; token: string }>;
  /**
   * Makes the uploaded bytes durable and unchangeable, and returns their size. Can be repeated.
   * Returns null, and leaves the URL usable, when nothing has been uploaded.
   */
  freeze(key: string, token: string): Promise<number | null>;
  open(key: string, size: number): ByteSource;
  /** Makes the object appear at `path`, which the caller must not write to. */
  fetch(key: string, path: string, signal?: AbortSignal): Promise<void>;
  /** Stores the file durably. The file at `path` may be gone afterwards. */
  put(key: string, path: string, mime: string, signal?: AbortSignal): Promise<void>;
  /** Signs a GET that answers with an attachment named `filename`. */
  downloadUrl(request: UrlRequest & { filename: string }): Promise<string>;
  /** Removes the object and, given its token, an unfinished upload. Removing nothing is no error. */
  remove(key: string, token?: string | null): Promise<Removal>;
  /** Resolves once the store answers and its bucket exists. */
  check(): Promise<void>;
  /** Answers the signed URLs under `/storage/`, for a driver that has no server of its own. */
  serve?(request: Request): Promise<Response>;
  /** Answers the upload URLs under `/storage/`, for a store that cannot take every upload directly. */
  relay?(request: Request): Promise<Response>;
  /** Stops a store that was started for this driver. Call it last. */
  close?(): Promise<void>;
};

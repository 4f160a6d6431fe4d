import type { StoredFile } from "./records";

export type ThumbnailRequest = {
  file: StoredFile;
  password?: string;
  /** Pages count from 1. Those past the end are left out. */
  first: number;
  count: number;
  signal: AbortSignal;
};

/** `total` is how many pages the file has as a PDF. Each picture is a WebP. */
export type PageThumbnails = { total: number; pictures: Buffer[] };

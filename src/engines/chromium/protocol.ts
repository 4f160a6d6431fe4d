import type { FetchedFile, FetchFailure, FetchRequest } from "../../catalog/engine";
import type { PRINT_PAGE, SCREENSHOT_PAGE } from "../../catalog/operations/chromium";
import type { OptionsFor } from "../../catalog/operations/operation";

// What the server and the worker that drives Chromium say to each other.

export type PrintOptions = OptionsFor<typeof PRINT_PAGE>;
export type ScreenshotOptions = OptionsFor<typeof SCREENSHOT_PAGE>;

export type PageOptions = PrintOptions | ScreenshotOptions;

/** `name` is the user's, and may hold folders. */
export type NamedFile = { path: string; name: string };

export type Capture = { print: PrintOptions } | { screenshot: ScreenshotOptions };

export type PageJob = Capture & {
  page: NamedFile;
  assets: NamedFile[];
  output: string;
  preserveMetadata: boolean;
  maxMegapixels: number;
};

/** A request of the page, for the server to make. */
export type Need = Pick<FetchRequest, "headers" | "relay"> & { id: number; url: string };

/** What the server got for a need. */
export type Download = { id: number; file?: FetchedFile; failure?: FetchFailure };

/** A job starts, goes on each time that downloads arrive, and is followed by a reset for the next one. */
export type BrowserRequest = { start: PageJob } | { downloads: Download[] } | { reset: true };

/** While downloads are under way the worker answers at once, so that a slow one holds up no other. */
export type BrowserReply = { needs: Need[]; isDone: boolean };

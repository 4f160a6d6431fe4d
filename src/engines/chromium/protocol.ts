import type { PRINT_PAGE, SCREENSHOT_PAGE } from "../../catalog/operations/chromium";
import type { OptionsFor } from "../../catalog/operations/operation";

// What the server and the worker that drives Chromium say to each other.

export type PrintOptions = OptionsFor<typeof PRINT_PAGE>;
export type ScreenshotOptions = OptionsFor<typeof SCREENSHOT_PAGE>;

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

/** What the server got for an address. Without a file, the address is left out. */
export type Download = { url: string; file?: { path: string; type: string; finalUrl: string } };

/** A job starts, goes on each time that downloads arrive, and is followed by a reset for the next one. */
export type BrowserRequest = { start: PageJob } | { downloads: Download[] } | { reset: true };

/** The addresses that the page waits for. The job is done when there are none. */
export type BrowserReply = { needs: string[] };

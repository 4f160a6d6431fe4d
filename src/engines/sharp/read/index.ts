import type { ImageJob } from "../job";
import type { Source } from "../picture";
import { readBmp, readIco } from "./bitmap";
import { readAvif, readGif, readNative } from "./native";
import { readPng } from "./png";
import { readSvg } from "./svg";
import { readTiff } from "./tiff";

/** Reads headers only: no pixel is decoded before the budget has been checked. */
export async function readSource(job: ImageJob, lenient: boolean): Promise<Source> {
  switch (job.source) {
    case "jpg":
      // libjpeg only warns when it runs out of data, and paints the rest grey.
      return readNative(job.input, { failOn: lenient ? "error" : "warning" });
    case "webp":
      return readNative(job.input);
    case "gif":
      return readGif(job.input);
    case "png":
      return readPng(job.input);
    case "tiff":
      return readTiff(job.input);
    case "avif":
      return readAvif(job);
    case "heic":
      return (await import("./heic")).readHeic(job);
    case "bmp":
      return readBmp(job.input);
    case "ico":
      return readIco(job.input);
    case "svg":
      return readSvg(job);
  }
}

import type { ReadRequest } from "../job";
import type { Source } from "../picture";
import { readBmp, readIco } from "./bitmap";
import { readGif } from "./gif";
import { readAvif, readNative } from "./native";
import { readPng } from "./png";
import { readSvg } from "./svg";
import { readTiff } from "./tiff";

/** Reads headers only: no pixel is decoded before the budget has been checked. */
export async function readSource(request: ReadRequest): Promise<Source> {
  switch (request.source) {
    case "jpg":
      // libjpeg only warns when it runs out of data, and paints the rest grey.
      return readNative(request.input, { failOn: request.ignoreJpegWarnings ? "error" : "warning" });
    case "webp":
      return readNative(request.input);
    case "gif":
      return readGif(request.input);
    case "png":
      return readPng(request.input);
    case "tiff":
      return readTiff(request.input);
    case "avif":
      return readAvif(request);
    case "heic":
      return (await import("./heic")).readHeic(request);
    case "bmp":
      return readBmp(request.input);
    case "ico":
      return readIco(request.input);
    case "svg":
      return readSvg(request);
  }
}

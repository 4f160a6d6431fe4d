import type { ReadRequest } from "../job";
import type { Source } from "../picture";
import { readAvif } from "./avif";
import { readBmp, readIco } from "./bitmap";
import { readForeign } from "./foreign";
import { readGif } from "./gif";
import { readJpeg, readNative } from "./native";
import { readPng } from "./png";
import { readSvg } from "./svg";
import { readTiff } from "./tiff";

/** No pixel is decoded before the budget has been checked. Only formats that another program reads are decoded here. */
export async function readSource(request: ReadRequest): Promise<Source> {
  switch (request.source) {
    case "jpg":
      return readJpeg(request);
    case "webp":
      return readNative(request.input);
    case "gif":
      return readGif(request.input);
    case "png":
      return readPng(request);
    case "tiff":
      return readTiff(request);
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
    default:
      return readForeign(request, request.source);
  }
}

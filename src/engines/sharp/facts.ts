import type { ImageSource } from "../../catalog/options/pictures";
import type { Facts } from "../../core/facts";
import type { WorkerJob } from "../../system/own-workers";
import { withFileReader } from "./codecs/bytes";
import { countAvifFrames } from "./codecs/heif-boxes";
import type { ReadRequest } from "./job";
import { frameSize } from "./layout";
import { readSource } from "./read";
import { isForeign, openForeign } from "./read/foreign";

/** No pixel is decoded, so the megapixel budget does not apply. */
export async function readImageFacts({ input, folder }: WorkerJob, source: ImageSource): Promise<Facts> {
  if (isForeign(source)) {
    const { width, height, frames = 1 } = await openForeign(input, source);
    return frames > 1 ? { width, height, frames } : { width, height };
  }
  const request: ReadRequest = {
    input,
    folder,
    source,
    maxMegapixels: Number.POSITIVE_INFINITY,
    threads: 1,
    deepColour: false,
    preserveMetadata: false,
    ignoreJpegWarnings: true,
    warn: () => undefined,
  };
  const { pages, animation } = await readSource(request);
  const { width, height } = animation ? frameSize(pages[0]) : pages[0];
  const facts: Facts = { width, height };
  const frames = source === "avif" ? withFileReader(input, countAvifFrames) : animation?.frames;
  if (frames !== undefined && frames > 1) facts.frames = frames;
  if (source === "tiff") facts.pages = pages.length;
  return facts;
}

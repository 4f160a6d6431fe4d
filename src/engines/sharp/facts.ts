import type { ImageSource } from "../../catalog/options/pictures";
import type { Facts } from "../../core/facts";
import { withFileReader } from "./codecs/bytes";
import { countAvifFrames } from "./codecs/heif-boxes";
import type { ReadRequest } from "./job";
import { frameSize } from "./layout";
import { readSource } from "./read";

/** No pixel is decoded, so the megapixel budget does not apply. */
export async function readImageFacts(input: string, source: ImageSource): Promise<Facts> {
  const request: ReadRequest = {
    input,
    source,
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

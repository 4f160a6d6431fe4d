import { readFileSync } from "node:fs";
import type { Sharp } from "sharp";
import { openImage } from "../../../system/sharp";
import { decodeHeif, readHeifHeader } from "../codecs/heif";
import { wrapAsPng } from "../codecs/png";
import { withoutOrientation } from "../codecs/tiff";
import type { ReadRequest } from "../job";
import { openPixels, plainPicture, type Source } from "../picture";

const PRIMARIES = { bt2020: 9, displayP3: 12 };

async function displayP3Profile(): Promise<Uint8Array | undefined> {
  const pixel = openPixels({ width: 1, height: 1, channels: 3, data: new Uint8Array(3) });
  return (await openImage(await pixel.withIccProfile("p3").png().toBuffer()).metadata()).icc;
}

export async function readHeic(request: ReadRequest): Promise<Source> {
  const file = readFileSync(request.input);
  const header = readHeifHeader(file);
  const { hasAlpha, xmp, pictures, primaries } = header;
  if (pictures > 1) request.warn("pages_dropped", `Only the primary one of ${pictures} pictures was kept.`);
  if (primaries === PRIMARIES.bt2020) {
    request.warn("color_approximate", "The picture's BT.2020 or HDR colours were read as sRGB, and may look flat.");
  }
  const profile = primaries === PRIMARIES.displayP3 ? await displayP3Profile() : header.profile;
  // libheif has already turned the pixels; applying the EXIF orientation as well would turn them twice.
  const exif = header.exif && withoutOrientation(header.exif);
  const bits = header.bits > 8 && request.deepColour ? 16 : 8;
  const attachments = request.preserveMetadata ? { profile, exif, xmp } : { profile };
  const open = async (): Promise<Sharp> =>
    openImage(decodeHeif(file, { hasAlpha, bits }, (raster) => wrapAsPng(raster, attachments)));
  const tagged = Boolean(exif ?? xmp);
  return { pages: [{ ...plainPicture(header, hasAlpha, open), bits, profile, exif, xmp, tagged }] };
}

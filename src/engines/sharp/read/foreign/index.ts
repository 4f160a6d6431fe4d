import { type CameraRaw, isCameraRaw } from "../../../../catalog/formats/camera-raw";
import { checkBudget } from "../../budget";
import { damaged } from "../../faults";
import type { ReadRequest } from "../../job";
import type { Source } from "../../picture";
import { openCameraRaw } from "./camera-raw";
import type { ForeignPicture } from "./header";
import { openJpegXl } from "./jpeg-xl";
import { openJpeg2000 } from "./jpeg2000";
import { openPhotoshop } from "./photoshop";
import { openNetpbm, openTarga } from "./plain-pixels";

const OPENERS = { jxl: openJpegXl, jp2: openJpeg2000, psd: openPhotoshop, tga: openTarga, pnm: openNetpbm };

export type ForeignSource = CameraRaw | keyof typeof OPENERS;

export const isForeign = (source: string): source is ForeignSource =>
  isCameraRaw(source) || Object.hasOwn(OPENERS, source);

/** Decodes no pixel. */
export async function openForeign(input: string, source: ForeignSource): Promise<ForeignPicture> {
  const picture = await (isCameraRaw(source) ? openCameraRaw(input, source) : OPENERS[source](input));
  if (!(picture.width > 0 && picture.height > 0)) throw damaged(source, "its header gives no size");
  return picture;
}

export async function readForeign(request: ReadRequest, source: ForeignSource): Promise<Source> {
  const picture = await openForeign(request.input, source);
  checkBudget("The image", [picture], picture.frames ?? 1, request.maxMegapixels);
  return picture.decode(request);
}

import type { Region } from "../../catalog/options/pictures";
import { ConvertdError } from "../../core/errors";
import type { Picture, Size } from "./picture";

/** The part of the upright picture that `crop` covers, or all of it. */
export function keptRegion({ width, height }: Size, crop: Region | undefined): Region {
  if (!crop) return { left: 0, top: 0, width, height };
  const { left, top } = crop;
  if (left >= width || top >= height) {
    const message = `crop must start inside the picture, which has ${width}x${height} pixels.`;
    throw new ConvertdError("invalid_value", message);
  }
  return { left, top, width: Math.min(crop.width, width - left), height: Math.min(crop.height, height - top) };
}

/** The same part among the pixels as they are stored. Cropping there spares turning what is thrown away. */
export function storedRegion(picture: Picture, crop: Region): Region {
  const { width, height, ...corner } = keptRegion(picture, crop);
  const { orientation } = picture;
  const left = [2, 3, 6, 7].includes(orientation) ? picture.width - corner.left - width : corner.left;
  const top = [3, 4, 7, 8].includes(orientation) ? picture.height - corner.top - height : corner.top;
  return orientation > 4 ? { left: top, top: left, width: height, height: width } : { left, top, width, height };
}

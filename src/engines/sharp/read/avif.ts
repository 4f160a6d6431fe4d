import { readFileSync } from "node:fs";
import { openImage } from "../../../system/sharp";
import { withFileReader } from "../codecs/bytes";
import { isAnimatedAvif, readPictureProperties, withStillBrand } from "../codecs/heif-boxes";
import { profileOf } from "../colour/profile";
import { isHdr } from "../colour/space";
import type { ReadRequest } from "../job";
import { describePicture, type Source } from "../picture";
import { namedSpace, toneMapped, withProfile } from "./named-colour";

export async function readAvif(request: ReadRequest): Promise<Source> {
  const { input, warn } = request;
  const isAnimated = withFileReader(input, isAnimatedAvif);
  const still = isAnimated ? withStillBrand(readFileSync(input)) : input;
  const header = await openImage(still).metadata();
  if (isAnimated) {
    warn("frames_dropped", "An animated AVIF gives only its still picture.");
  } else if ((header.pages ?? 1) > 1) {
    warn("pages_dropped", `Only the primary one of ${header.pages} pictures was kept.`);
  }
  const { codes, pixelAspect } = withFileReader(input, readPictureProperties);
  const picture = { ...describePicture(header, () => openImage(still)), pixelAspect };
  const space = picture.profile ? undefined : namedSpace(codes, request);
  if (!space) return { pages: [picture] };
  if (isHdr(space)) return { pages: [toneMapped(picture, space, request)] };
  return { pages: [withProfile(picture, profileOf(space, "rgb"), request)] };
}

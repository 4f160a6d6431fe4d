import * as picture from "../options/pictures";
import { targetOption } from "../options/spec";
import { operation } from "./operation";

export const CONVERT_IMAGE = operation({
  id: "sharp.convert",
  family: "image",
  options: [
    targetOption(picture.IMAGE_TARGETS),
    picture.WIDTH,
    picture.HEIGHT,
    picture.FIT,
    picture.SIZES,
    picture.ROTATE,
    picture.FLIP,
    picture.FLOP,
    picture.GRAYSCALE,
    picture.BACKGROUND,
    picture.QUALITY,
    picture.DPI,
  ],
  produces: (_, { to }) => to,
  // sharp is part of the executable.
  needs: () => [],
});

/** Puts an SVG on a page of its own size, for a browser to print. */
export const FRAME_DRAWING = operation({
  id: "sharp.frame_drawing",
  family: "image",
  // A drawing is exact at any quality, and `fit` does nothing without a size. Every preset sets the first.
  options: [picture.BACKGROUND, picture.QUALITY, picture.FIT],
  produces: () => "html",
  needs: () => [],
});

export const SHARP_OPERATIONS = [CONVERT_IMAGE, FRAME_DRAWING] as const;

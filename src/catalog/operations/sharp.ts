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

export const SHARP_OPERATIONS = [CONVERT_IMAGE] as const;

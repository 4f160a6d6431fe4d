import type { OptionValues } from "../../core/records";
import { formatsOfKind } from "../formats";
import { CONVERT_IMAGE } from "../operations/sharp";
import * as picture from "../options/pictures";
import type { OptionFault, OptionSpec } from "../options/spec";
import { stage } from "../plan";
import { type Route, routesBetween } from "./route";

function optionsFor(target: picture.ImageTarget): OptionSpec[] {
  const sides = [picture.WIDTH, picture.HEIGHT].map((side) => ({
    ...side,
    max: Math.min(side.max, picture.largestSide(target)),
  }));
  return [
    ...(target === "ico" ? [picture.SIZES] : []),
    ...sides,
    picture.FIT,
    picture.ROTATE,
    picture.FLIP,
    picture.FLOP,
    picture.GRAYSCALE,
    picture.BACKGROUND,
    picture.QUALITY,
    ...(target === "gif" || target === "ico" ? [] : [picture.DPI]),
  ];
}

function checkSizes({ sizes, width, height }: OptionValues): OptionFault | undefined {
  if (sizes === undefined || (width ?? height) === undefined) return undefined;
  return { key: "sizes", problem: "left out when width or height is given" };
}

export const IMAGE_ROUTES: readonly Route[] = routesBetween(formatsOfKind("image"), picture.IMAGE_TARGETS, (_, to) => ({
  family: "image",
  plan: [stage(CONVERT_IMAGE, { to })],
  presets: picture.IMAGE_PRESETS,
  options: optionsFor(to),
  freeAllowed: to !== "avif",
  check: checkSizes,
}));

import { type FormatId, isOfKind } from "../formats";
import { isCameraRaw } from "../formats/camera-raw";
import * as picture from "../options/pictures";
import { targetOption } from "../options/spec";
import { WATERMARK_OPTIONS } from "../options/stamps";
import * as small from "../options/thumbnails";
import { operation } from "./operation";
import { programsFor } from "./picture-programs";

export const CONVERT_IMAGE = operation({
  id: "sharp.convert",
  family: "image",
  options: [
    targetOption(picture.IMAGE_TARGETS),
    picture.WIDTH,
    picture.HEIGHT,
    picture.FIT,
    picture.ENLARGE,
    picture.CROP,
    picture.SIZES,
    picture.ROTATE,
    picture.FLIP,
    picture.FLOP,
    picture.GRAYSCALE,
    picture.BACKGROUND,
    picture.QUALITY,
    picture.DPI,
    picture.PROGRESSIVE,
    picture.PALETTE,
    picture.MAX_KB,
  ],
  produces: (_, { to }) => to,
  needs: (input, { to }) => programsFor(input, to),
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

/** A picture's own format or, if that cannot be written, the nearest. */
export function markedFormat(input: FormatId | undefined): picture.ImageTarget {
  return (
    picture.IMAGE_TARGETS.find((target) => target === input) ?? (input === "heic" || isCameraRaw(input) ? "jpg" : "png")
  );
}

export const WATERMARK_IMAGE = operation({
  id: "sharp.watermark",
  family: "image",
  options: WATERMARK_OPTIONS,
  assetConversion: (format) => (format && isOfKind(format, "image") ? undefined : { to: "png", dpi: 300 }),
  produces: markedFormat,
  needs: (input) => programsFor(input),
});

export const MAKE_THUMBNAIL = operation({
  id: "sharp.thumbnail",
  family: "image",
  options: [small.THUMBNAIL_FORMAT, small.THUMBNAIL_WIDTH, small.THUMBNAIL_HEIGHT, picture.FIT],
  produces: (_, { to }) => to,
  needs: (input) => programsFor(input),
});

/** Gives each width in each format. */
export const MAKE_IMAGE_SET = operation({
  id: "sharp.image_set",
  family: "image",
  options: [small.WIDTHS, small.FORMATS_OF_SET, small.PRESET_OF_SET],
  produces(_, { formats }) {
    const [first, second] = small.parseSetFormats(formats) ?? [];
    return second ? undefined : first;
  },
  needs: (input) => programsFor(input),
});

export const SHARP_OPERATIONS = [
  MAKE_THUMBNAIL,
  MAKE_IMAGE_SET,
  CONVERT_IMAGE,
  WATERMARK_IMAGE,
  FRAME_DRAWING,
] as const;

import type { Exif, Sharp } from "sharp";
import { type Directory, numbersOf, readExif, TAG } from "./codecs/tiff";
import type { Picture } from "./picture";

/** libvips's flags for EXIF, XMP, IPTC and other text: all but the colour profile. */
const KEEP_TAGS = 0b10111;

const MAIN_NAMES = {
  270: "ImageDescription",
  271: "Make",
  272: "Model",
  305: "Software",
  306: "DateTime",
  315: "Artist",
  33432: "Copyright",
};
const PHOTO_NAMES = {
  33434: "ExposureTime",
  33437: "FNumber",
  34855: "ISOSpeedRatings",
  36867: "DateTimeOriginal",
  36868: "DateTimeDigitized",
  37386: "FocalLength",
  42036: "LensModel",
};
const GPS_NAMES = {
  1: "GPSLatitudeRef",
  2: "GPSLatitude",
  3: "GPSLongitudeRef",
  4: "GPSLongitude",
  6: "GPSAltitude",
};

/** What a TIFF directory says about its picture, as opposed to how it stores it. */
export function descriptiveTags(directory: Directory): Directory {
  return new Map([...directory].filter(([tag]) => tag in MAIN_NAMES || tag === TAG.exif || tag === TAG.gps));
}

/** For a TIFF result, into which libvips writes no EXIF. */
export function tagsOf(picture: Picture): Directory {
  return picture.tiffTags ?? descriptiveTags((picture.exif && readExif(picture.exif)) ?? new Map());
}

function spell(directory: Directory | undefined, names: Record<number, string>): Record<string, string> {
  const spelt: Record<string, string> = {};
  for (const [tag, field] of directory ?? []) {
    const name = names[tag];
    if (!name || field instanceof Map) continue;
    const numbers = numbersOf(field).join(" ");
    const text = field.type === 5 ? numbers.replace(/(\d+) (\d+)/g, "$1/$2") : numbers;
    const value = field.type === 2 ? field.bytes.toString().split("\0")[0] : text;
    if (value) spelt[name] = value;
  }
  return spelt;
}

function asExif(tags: Directory): Exif {
  const inner = (tag: number): Directory | undefined => {
    const field = tags.get(tag);
    return field instanceof Map ? field : undefined;
  };
  return {
    IFD0: spell(tags, MAIN_NAMES),
    IFD2: spell(inner(TAG.exif), PHOTO_NAMES),
    IFD3: spell(inner(TAG.gps), GPS_NAMES),
  };
}

export function keepTags(image: Sharp, { xmp, tiffTags }: Picture): void {
  // keepMetadata() also pins the source's profile, which is wrong once CMYK has become RGB or colour has become grey.
  (image as Sharp & { options: { keepMetadata: number } }).options.keepMetadata |= KEEP_TAGS;
  if (tiffTags?.size) image.withExifMerge(asExif(tiffTags));
  // sharp resets only EXIF's orientation, and some editors would obey this copy of it.
  const upright = xmp?.replace(/(tiff:Orientation(?:\s*=\s*["']|>))[2-8]/g, (_, start) => `${start}1`);
  if (upright && upright !== xmp) image.withXmp(upright);
}

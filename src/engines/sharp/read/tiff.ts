import { openImage } from "../../../system/sharp";
import { withFileReader } from "../codecs/bytes";
import { type Directory, numbersOf, readDirectories, TAG } from "../codecs/tiff";
import type { ReadRequest } from "../job";
import { descriptiveTags } from "../metadata";
import type { Picture, Resolution, Source } from "../picture";
import { readTiffPage } from "./tiff-variants";

const REDUCED_COPY = 1;
const UNITS_PER_INCH: Record<number, number> = { 2: 1, 3: 2.54 };

function fractionOf(directory: Directory, tag: number): number {
  const [numerator = 0, denominator = 1] = numbersOf(directory.get(tag));
  return numerator / denominator;
}

/** sharp reports one resolution, but a fax has half as many rows to the inch as columns. */
function resolutionOf(directory: Directory, sideways: boolean): Resolution | undefined {
  const unit = UNITS_PER_INCH[numbersOf(directory.get(TAG.resolutionUnit))[0] ?? 2] ?? 0;
  const dpiOf = (tag: number): number => Math.round(unit * fractionOf(directory, tag));
  const x = dpiOf(TAG.xResolution);
  const y = dpiOf(TAG.yResolution);
  // When libvips knows no resolution it writes one pixel a millimetre, which is 25 dpi.
  if (![x, y].every((dpi) => dpi > 25 && dpi <= 100_000)) return undefined;
  return sideways ? { x: y, y: x } : { x, y };
}

/** The two resolutions give the shape of a pixel even when they have no unit. */
function pixelAspectOf(directory: Directory, sideways: boolean): number {
  const across = fractionOf(directory, TAG.xResolution);
  const down = fractionOf(directory, TAG.yResolution);
  return sideways ? across / down : down / across;
}

export async function readTiff(request: ReadRequest): Promise<Source> {
  const directories = withFileReader(request.input, readDirectories);
  const readPage = async (page: number): Promise<Picture> => {
    const directory = directories[page];
    const picture = await readTiffPage(request, page, directory);
    if (!directory) return picture;
    const tiffTags = descriptiveTags(directory);
    const sideways = (numbersOf(directory.get(TAG.orientation))[0] ?? 1) > 4;
    const dpi = resolutionOf(directory, sideways);
    const pixelAspect = pixelAspectOf(directory, sideways);
    return { ...picture, tiffTags, dpi, pixelAspect, tagged: picture.tagged || tiffTags.size > 0 };
  };

  const first = await readPage(0);
  // libvips counts the pages, since a BigTIFF's directories are not read here, unless it cannot read the file.
  const header = await openImage(request.input)
    .metadata()
    .catch(() => undefined);
  const count = header?.pages ?? directories.length;
  const pages: Source["pages"] = [first];
  for (let page = 1; page < count; page++) {
    // Thumbnails and the levels of a pyramid are stored like pages.
    const [kind = 0] = numbersOf(directories[page]?.get(TAG.subfileType));
    if (!(kind & REDUCED_COPY)) pages.push(await readPage(page));
  }
  return { pages };
}

import { openImage } from "../../../system/sharp";
import { withFileReader } from "../codecs/bytes";
import { type Directory, numbersOf, readDirectories, TAG } from "../codecs/tiff";
import { descriptiveTags } from "../metadata";
import { describePicture, type Picture, type Resolution, type Source } from "../picture";

const REDUCED_COPY = 1;
const UNITS_PER_INCH: Record<number, number> = { 2: 1, 3: 2.54 };

/** sharp reports one resolution, but a fax has half as many rows to the inch as columns. */
function resolutionOf(directory: Directory, sideways: boolean): Resolution | undefined {
  const unit = UNITS_PER_INCH[numbersOf(directory.get(TAG.resolutionUnit))[0] ?? 2] ?? 0;
  const dpiOf = (tag: number): number => {
    const [numerator = 0, denominator = 1] = numbersOf(directory.get(tag));
    return Math.round((unit * numerator) / denominator);
  };
  const x = dpiOf(TAG.xResolution);
  const y = dpiOf(TAG.yResolution);
  // When libvips knows no resolution it writes one pixel a millimetre, which is 25 dpi.
  if (![x, y].every((dpi) => dpi > 25 && dpi <= 100_000)) return undefined;
  return sideways ? { x: y, y: x } : { x, y };
}

export async function readTiff(path: string): Promise<Source> {
  const directories = withFileReader(path, readDirectories);
  const readPage = async (page: number): Promise<Picture & { count: number }> => {
    const header = await openImage(path, { page }).metadata();
    const picture = { ...describePicture(header, () => openImage(path, { page })), count: header.pages ?? 1 };
    const directory = directories[page];
    if (!directory) return picture;
    const tiffTags = descriptiveTags(directory);
    const dpi = resolutionOf(directory, picture.orientation > 4);
    return { ...picture, tiffTags, dpi, tagged: picture.tagged || tiffTags.size > 0 };
  };

  const first = await readPage(0);
  const pages: Source["pages"] = [first];
  for (let page = 1; page < first.count; page++) {
    // Thumbnails and the levels of a pyramid are stored like pages.
    const [kind = 0] = numbersOf(directories[page]?.get(TAG.subfileType));
    if (!(kind & REDUCED_COPY)) pages.push(await readPage(page));
  }
  return { pages };
}

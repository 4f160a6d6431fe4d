import { PIXELS_PER_INCH, parsePaper } from "../../catalog/options/page-sizes";
import type { ExportTask, OpenDocument } from "./document";
import { indexed } from "./uno";

/** LibreOffice measures in hundredths of a millimetre. */
const UNITS_PER_PIXEL = 2540 / PIXELS_PER_INCH;

/** Gives every page style of a text or a workbook the paper and the orientation that are asked for. */
export async function setPaper({ options }: ExportTask, { uno, document, kind }: OpenDocument): Promise<void> {
  const paper = options.paper === undefined ? undefined : parsePaper(options.paper);
  if ((!paper && !options.landscape) || (kind !== "text" && kind !== "sheet")) return;
  const styles = await uno.call(await uno.get(document, "StyleFamilies"), "getByName", "PageStyles");
  for await (const style of indexed(uno, styles)) {
    const across = paper ? Math.round(paper.width * UNITS_PER_PIXEL) : await uno.get<number>(style, "Width");
    const down = paper ? Math.round(paper.height * UNITS_PER_PIXEL) : await uno.get<number>(style, "Height");
    const [width, height] = options.landscape && across < down ? [down, across] : [across, down];
    await uno.set(style, "IsLandscape", width > height);
    await uno.set(style, "Width", width);
    await uno.set(style, "Height", height);
  }
}

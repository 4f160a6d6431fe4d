import { kindOfImage, layOutMark, type WatermarkOptions } from "../../../../../catalog/mark-layout";
import type { WATERMARK_PDF } from "../../../../../catalog/operations/pdf-edits";
import { distinctPages } from "../../../../../catalog/page-selection";
import type { Edit, EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { drawOnPage, viewOf } from "../page-drawing";
import { type Artwork, addSheet } from "./artwork";
import { warnOfHiddenMark } from "./hidden-mark";
import { openSetter } from "./open-setter";
import { pictureArtwork } from "./picture-artwork";
import { Stationery } from "./stationery";
import { textArtwork } from "./text-artwork";

/** `page` gives the artwork for the first, the second and each further page that is marked. */
type Marks = { page(position: number): Artwork | Promise<Artwork>; finish?(context: EditContext): Promise<void> };

async function openMarks(pdf: EditedPdf, options: WatermarkOptions, context: EditContext): Promise<Marks> {
  const [asset] = context.assets;
  if (asset?.format === "pdf") return Stationery.open(pdf, asset.path, kindOfImage(asset.givenFormat));
  if (asset) {
    const picture = await pictureArtwork(pdf, asset.path);
    return { page: () => picture };
  }
  const setter = await openSetter(pdf, options, context);
  const text = textArtwork(setter, options.text ?? "", options);
  await setter.finish(context);
  return { page: () => text };
}

export const watermark: Edit<typeof WATERMARK_PDF> = async (pdf, options, context) => {
  const { objects } = pdf;
  const { under } = options;
  const numbers = distinctPages(options.page_range, objects.pages.length);
  if (under) await warnOfHiddenMark(pdf, numbers, context);
  const marks = await openMarks(pdf, options, context);
  // Pages of one size share a sheet.
  const sheets = new Map<Artwork, Map<string, string>>();
  for (const [position, number] of numbers.entries()) {
    const page = objects.dict(objects.pages[number - 1]);
    if (!page) continue;
    const view = viewOf(objects, page);
    const artwork = await marks.page(position);
    const bySize = sheets.get(artwork) ?? new Map<string, string>();
    const size = `${view.width} ${view.height}`;
    const form = bySize.get(size) ?? (await addSheet(pdf, view, artwork, layOutMark(view, artwork, options)));
    sheets.set(artwork, bySize.set(size, form));
    await drawOnPage(pdf, page, { form, matrix: view.matrix, under, artifact: "Watermark" });
    context.progress((position + 1) / numbers.length);
  }
  await marks.finish?.(context);
};

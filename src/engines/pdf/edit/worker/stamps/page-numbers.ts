import { layOutMark } from "../../../../../catalog/mark-layout";
import type { NUMBER_PAGES } from "../../../../../catalog/operations/pdf-edits";
import { distinctPages } from "../../../../../catalog/page-selection";
import type { Edit } from "../edit";
import { drawOnPage, type PageView, viewOf } from "../page-drawing";
import { addSheet } from "./artwork";
import { openSetter } from "./open-setter";
import { textArtwork } from "./text-artwork";

const USUAL_FONT_SIZE = 10;
const SHORT_SIDE_OF_A3 = 842;

/** A poster or a plan is mostly seen scaled down, so its number grows with it. */
function usualFontSize({ width, height }: PageView): number {
  return USUAL_FONT_SIZE * Math.max(1, Math.min(width, height) / SHORT_SIDE_OF_A3);
}

export const numberPages: Edit<typeof NUMBER_PAGES> = async (pdf, options, context) => {
  const { objects } = pdf;
  const { format, start, digits, position } = options;
  const chosen = distinctPages(options.page_range, objects.pages.length);
  const total = start === undefined ? objects.pages.length : start + chosen.length - 1;
  const artifact = position.startsWith("top") ? "Header" : "Footer";
  const setter = await openSetter(pdf, options, context);
  for (const [at, place] of chosen.entries()) {
    const page = objects.dict(objects.pages[place - 1]);
    if (!page) continue;
    const number = `${start === undefined ? place : start + at}`.padStart(digits, "0");
    const artwork = textArtwork(setter, format.replaceAll("{n}", number).replaceAll("{total}", `${total}`), options);
    const view = viewOf(objects, page);
    const font_size = options.font_size ?? usualFontSize(view);
    const layout = layOutMark(view, artwork, { ...options, font_size, angle: 0, opacity: 1 });
    await drawOnPage(pdf, page, { form: await addSheet(pdf, view, artwork, layout), matrix: view.matrix, artifact });
    context.progress((at + 1) / chosen.length);
  }
  await setter.finish(context);
};

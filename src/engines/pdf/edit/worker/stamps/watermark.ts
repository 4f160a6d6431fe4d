import { kindOfImage, layOutMark, type MarkLayout } from "../../../../../catalog/mark-layout";
import type { WATERMARK_PDF } from "../../../../../catalog/operations/pdf-edits";
import type { PdfMarkOptions } from "../../../../../catalog/options/stamps";
import { chosenPages } from "../../../../../catalog/page-selection";
import { dropPdfuaClaim } from "../document-xmp";
import type { Edit, EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { drawOnPage, type PageView, viewOf } from "../page-drawing";
import { type Artwork, addSheet } from "./artwork";
import { warnOfHiddenMark } from "./hidden-mark";
import { linkMark } from "./link";
import { openSetter } from "./open-setter";
import { pictureArtwork } from "./picture-artwork";
import { Stationery } from "./stationery";
import { textArtwork } from "./text-artwork";
import { frameOf, inBox } from "./text-box";

type Marks = {
  /** The artwork for a page, given its place among the marked ones from 0, and its number in the file. */
  page(position: number, number: number): Artwork | Promise<Artwork>;
  finish?(context: EditContext): Promise<void>;
};

type Sheet = { form: string; layout: MarkLayout };

function fillPlaceholders(text: string, number: number, total: number): string {
  return text.replace(/\{\{|\{total\}|\{n([+-]\d{1,9})?\}/g, (found, shift = 0) => {
    if (found === "{{") return "{";
    return `${found === "{total}" ? total : number + Number(shift)}`;
  });
}

async function textMarks(pdf: EditedPdf, options: PdfMarkOptions, context: EditContext): Promise<Marks> {
  const { text = "", placeholders } = options;
  const setter = await openSetter(pdf, options, context);
  const byText = new Map<string, Artwork>();
  function page(_position: number, number: number): Artwork {
    const shown = placeholders ? fillPlaceholders(text, number, pdf.objects.pages.length) : text;
    const artwork = byText.get(shown) ?? { ...textArtwork(setter, shown, options), frame: frameOf(options) };
    byText.set(shown, artwork);
    return artwork;
  }
  return { page, finish: (job) => setter.finish(job) };
}

async function openMarks(pdf: EditedPdf, options: PdfMarkOptions, context: EditContext): Promise<Marks> {
  const [asset] = context.assets;
  if (!asset) return textMarks(pdf, options, context);
  if (asset.format !== "pdf") {
    const picture = await pictureArtwork(pdf, asset.path);
    return { page: () => picture };
  }
  const stationery = await Stationery.open(pdf, asset.path, kindOfImage(asset.givenFormat));
  const photo = asset.givenFormat === "jpg" ? await stationery.inPixels() : undefined;
  return {
    page: (position, number) => photo ?? stationery.page(options.match_pages ? number - 1 : position),
    finish: (job) => stationery.finish(job),
  };
}

async function makeSheet(pdf: EditedPdf, view: PageView, artwork: Artwork, options: PdfMarkOptions): Promise<Sheet> {
  const layout = layOutMark(view, artwork, options);
  if (artwork.kind !== "text") return { form: await addSheet(pdf, view, artwork, layout), layout };
  return { form: await addSheet(pdf, view, inBox(artwork, layout.scale, options), { ...layout, scale: 1 }), layout };
}

export const watermark: Edit<typeof WATERMARK_PDF> = async (pdf, options, context) => {
  const { objects } = pdf;
  const { under, link } = options;
  const numbers = chosenPages(options, objects.pages.length);
  if (numbers.length === 0) return;
  if (under) await warnOfHiddenMark(pdf, numbers, context);
  const marks = await openMarks(pdf, options, context);
  // Pages of one size share a sheet.
  const sheets = new Map<Artwork, Map<string, Sheet>>();
  for (const [position, number] of numbers.entries()) {
    const page = objects.dict(objects.pages[number - 1]);
    if (!page) continue;
    const view = viewOf(objects, page);
    const artwork = await marks.page(position, number);
    const bySize = sheets.get(artwork) ?? new Map<string, Sheet>();
    const size = `${view.width} ${view.height}`;
    const sheet = bySize.get(size) ?? (await makeSheet(pdf, view, artwork, options));
    sheets.set(artwork, bySize.set(size, sheet));
    await drawOnPage(pdf, page, { form: sheet.form, matrix: view.matrix, under, artifact: "Watermark" });
    if (link !== undefined) linkMark(objects, page, view, sheet.layout, link);
    context.progress((position + 1) / numbers.length);
  }
  await marks.finish?.(context);
  if (link !== undefined) await dropPdfuaClaim(pdf, context, "The watermark's link has no tag");
};

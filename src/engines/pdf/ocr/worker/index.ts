import type { OCR_PDF } from "../../../../catalog/operations/pdf-edits";
import { xmpOf } from "../../edit/worker/document-xmp";
import type { Edit, EditContext } from "../../edit/worker/edit";
import type { EditedPdf } from "../../edit/worker/edited-pdf";
import { addForm, drawOnPage, multiply, viewOf } from "../../edit/worker/page-drawing";
import { turnPage } from "../../edit/worker/rotate";
import { listPages } from "../../selection";
import { isPdfuaClaim } from "../../worker/claims";
import type { Dict } from "../../worker/objects";
import { popplerFor } from "../../worker/poppler";
import { GlyphlessFont } from "./glyphless-font";
import type { Reading } from "./read-picture";
import { findScans, readScans, type Scan } from "./scans";
import { removeInvisibleText, surveyPage } from "./survey";
import { FONT_NAME, textLayer } from "./text-layer";

/** With `redo`, a page of real text is read too if pictures cover this much of it. */
const LEAST_PICTURE_SHARE = 0.1;

const pageAt = ({ objects }: EditedPdf, number: number): Dict => objects.dict(objects.pages[number - 1]) ?? {};

async function countLetters(pdf: EditedPdf, context: EditContext): Promise<Map<number, number>> {
  const file = await pdf.save();
  const letters = new Map(pdf.objects.pages.map((_, at) => [at + 1, 0]));
  let number = 1;
  await popplerFor(context)(["pdftotext", "-enc", "UTF-8", file, "-"], (line) => {
    // A form feed ends each page.
    for (const [at, part] of line.split("\f").entries()) {
      if (at > 0) number++;
      const before = letters.get(number);
      if (before !== undefined) letters.set(number, before + part.replace(/\s/g, "").length);
    }
  });
  return letters;
}

async function clearForRedo(pdf: EditedPdf, context: EditContext): Promise<Scan[]> {
  // Pages may share a form, so all are surveyed before any is changed.
  const surveys = [];
  for (const at of pdf.objects.pages.keys()) {
    surveys.push({ number: at + 1, ...(await surveyPage(pdf, pageAt(pdf, at + 1))) });
  }
  const tagged: number[] = [];
  for (const { number, hasInvisibleText } of surveys) {
    if (hasInvisibleText && (await removeInvisibleText(pdf, pageAt(pdf, number)))) tagged.push(number);
  }
  if (tagged.length > 0) {
    context.warn("features_dropped", `The earlier text on ${listPages(tagged)} was tagged, and the new text is not.`);
  }
  const letters = await countLetters(pdf, context);
  return surveys.flatMap(({ number, scanDpi, covered, hasInvisibleText }) => {
    const hasText = letters.get(number) !== 0;
    const isWanted = !hasText || hasInvisibleText || covered >= LEAST_PICTURE_SHARE;
    return isWanted ? [{ number, dpi: scanDpi, hasText, onlyIfPaper: false }] : [];
  });
}

type Layer = Pick<Reading, "turn" | "width" | "height"> & { number: number; form: string };

export const ocr: Edit<typeof OCR_PDF> = async (pdf, { languages, mode, auto_rotate }, context) => {
  const scans =
    mode === "redo" ? await clearForRedo(pdf, context) : await findScans(pdf, await countLetters(pdf, context));
  const font = new GlyphlessFont();
  const fonts: Dict = {};
  // PDF/UA allows no content that is neither tagged nor marked as an artifact.
  const artifact = (await xmpOf(pdf)).some(isPdfuaClaim) || undefined;
  let resources: string | undefined;
  const layers: Layer[] = [];

  const illegible = await readScans(pdf, scans, { ...context, languages }, async ({ number }, reading) => {
    const { turn, width, height } = reading;
    resources ??= pdf.objects.add({ value: { "/Font": fonts } });
    const form = await addForm(pdf, [0, 0, width, height], resources, textLayer(reading, font));
    layers.push({ number, form, turn, width, height });
  });

  for (const { number, form, turn, width, height } of layers) {
    const page = pageAt(pdf, number);
    const upright = auto_rotate ? page : { ...page };
    if (turn !== 0) turnPage(pdf.objects, upright, turn);
    const view = viewOf(pdf.objects, upright);
    const matrix = multiply([view.width / width, 0, 0, view.height / height, 0, 0], view.matrix);
    await drawOnPage(pdf, page, { form, matrix, artifact });
  }
  if (layers.length > 0) fonts[FONT_NAME] = pdf.objects.add({ value: await font.embed(pdf) });
  if (illegible.length > 0) context.warn("pages_without_text", `Nothing legible was found on ${listPages(illegible)}.`);
};

import type { EditedPdf } from "../../edit/worker/edited-pdf";
import { contentsOf, type Matrix, multiply, viewOf } from "../../edit/worker/page-drawing";
import { type Dict, isReference, type Objects, type Value } from "../../worker/objects";
import { inherited } from "../../worker/page-tree";
import { LARGEST_UNPACKED, numberIn, numbersIn } from "../../worker/streams";
import { unescapeName } from "../../worker/tokens";
import { type Content, readContent, withoutInvisibleText } from "./content";

export type Survey = {
  /** The share of the page that pictures cover. Pictures that overlap count twice. */
  covered: number;
  /** The resolution of the finest of its large pictures, if pictures cover enough of it to be a scan. */
  scanDpi: number | undefined;
  hasInvisibleText: boolean;
};

/** A picture's area in square points, and its resolution as it is drawn. */
type Placed = { area: number; dpi: number };

/** A scan that was pasted into a letter covers no more than this. */
const LEAST_SCAN_SHARE = 0.3;
/** Beside the largest picture, smaller ones than this are logos and the like. */
const LARGE_PICTURE_SHARE = 0.25;
/** Forms that draw each other can multiply the work without end. */
const MOST_FORMS_ON_A_PAGE = 2000;

function placed(width: number, height: number, [a, b, c, d]: Matrix): Placed {
  return { area: Math.abs(a * d - b * c), dpi: 72 * Math.max(width / Math.hypot(a, b), height / Math.hypot(c, d)) };
}

/** `scopes` runs from the innermost resources outwards. Some versions of qpdf give a name with its escapes. */
function lookUp(objects: Objects, scopes: readonly (Value | undefined)[], name: string): Value | undefined {
  for (const scope of scopes) {
    const entries = objects.dict(objects.dict(scope)?.["/XObject"]) ?? {};
    const found =
      entries[name] ?? Object.entries(entries).find(([key]) => unescapeName(key.replace(/^n:/, "")) === name)?.[1];
    if (found) return found;
  }
  return undefined;
}

/** Empty when a part cannot be read, so that such content is never rewritten. */
async function textOf(pdf: EditedPdf, parts: readonly Value[]): Promise<string> {
  let text = "";
  for (const part of parts) {
    const data = await pdf.streamData(part);
    if (!data || text.length + data.length > LARGEST_UNPACKED) return "";
    text += `${data.toString("latin1")}\n`;
  }
  return text;
}

/** A stream of a page. `form` is a reference to it, unless it is the page's own content. */
type Visit = { form: string | undefined; text: string; content: Content };

/** Follows a page's content into its forms, and returns the pictures that it draws. */
async function walk(pdf: EditedPdf, page: Dict, visit: (stream: Visit) => Promise<void> | void): Promise<Placed[]> {
  const { objects } = pdf;
  const pictures: Placed[] = [];
  const unit = numberIn(objects, page["/UserUnit"]) ?? 1;
  const seen = new Set<string>();

  async function follow(form: string | undefined, base: Matrix, scopes: (Value | undefined)[]): Promise<void> {
    const text = await textOf(pdf, form ? [form] : contentsOf(objects, page));
    const content = readContent(text);
    await visit({ form, text, content });
    for (const { width, height, matrix } of content.inlinePictures) {
      pictures.push(placed(width, height, multiply(matrix, base)));
    }
    for (const { name, matrix } of content.drawn) {
      const reference = lookUp(objects, scopes, name);
      const dict = objects.dict(reference);
      if (!dict || !isReference(reference)) continue;
      const here = multiply(matrix, base);
      if (objects.resolve(dict["/Subtype"]) === "/Image") {
        // A scan in layers has its letters in a mask, which is finer than the colours.
        const layers = [dict, objects.dict(dict["/Mask"]), objects.dict(dict["/SMask"])];
        const side = (key: string): number => Math.max(...layers.map((layer) => numberIn(objects, layer?.[key]) ?? 0));
        pictures.push(placed(side("/Width"), side("/Height"), here));
      } else if (!seen.has(reference) && seen.size < MOST_FORMS_ON_A_PAGE) {
        seen.add(reference);
        const [a = 1, b = 0, c = 0, d = 1] = numbersIn(objects, dict["/Matrix"]);
        await follow(reference, multiply([a, b, c, d, 0, 0], here), [dict["/Resources"], ...scopes]);
      }
    }
  }

  await follow(undefined, [unit, 0, 0, unit, 0, 0], [inherited(objects, page, "/Resources")]);
  return pictures.filter(({ area, dpi }) => area > 0 && Number.isFinite(area * dpi));
}

export async function surveyPage(pdf: EditedPdf, page: Dict): Promise<Survey> {
  let hasInvisibleText = false;
  const pictures = await walk(pdf, page, ({ content }) => {
    hasInvisibleText ||= content.invisible.length > 0;
  });
  const { width, height } = viewOf(pdf.objects, page);
  const covered = pictures.reduce((sum, { area }) => sum + area, 0) / (width * height);
  const largest = pictures.reduce((most, { area }) => Math.max(most, area), 0);
  const large = pictures.filter(({ area }) => area >= LARGE_PICTURE_SHARE * largest);
  const finest = large.reduce((most, { dpi }) => Math.max(most, dpi), 0);
  return { covered, scanDpi: covered >= LEAST_SCAN_SHARE ? finest : undefined, hasInvisibleText };
}

/** Removes the text of an earlier recognition from a page and its forms. Returns whether tags referred to it. */
export async function removeInvisibleText(pdf: EditedPdf, page: Dict): Promise<boolean> {
  let wasTagged = false;
  await walk(pdf, page, async ({ form, text, content }) => {
    if (content.invisible.length === 0) return;
    wasTagged ||= content.isTagged;
    const cleaned = withoutInvisibleText(text, content);
    const { "/Filter": _filter, "/DecodeParms": _parameters, ...dict } = pdf.objects.dict(form) ?? {};
    if (form) await pdf.setStream(form, dict, cleaned);
    else page["/Contents"] = await pdf.addStream({}, cleaned);
  });
  return wasTagged;
}

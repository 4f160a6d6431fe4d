import { inherited as ofField } from "../../../worker/field-values";
import type { Dict, Objects } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { numberIn } from "../../../worker/streams";
import { textOf } from "../../../worker/strings";
import type { EditedPdf } from "../edited-pdf";
import { type Matrix, multiply } from "../page-drawing";
import { addCommentLook } from "./comment-look";
import { addFieldLook, isStale } from "./field-look";
import { boxAround, boxIn, finiteNumbers, type Point } from "./pen";
import type { Setters } from "./text-box";

/** A form that shows an annotation. `matrix` puts it in its place on the page. */
export type Look = { form: string; matrix: Matrix };

const FLAGS = { hidden: 2, noRotate: 16, noView: 32 };
const UNCHANGED: Matrix = [1, 0, 0, 1, 0, 0];

const flagsOf = (objects: Objects, annotation: Dict): number => numberIn(objects, annotation["/F"]) ?? 0;

export const isHidden = (objects: Objects, annotation: Dict): boolean =>
  (flagsOf(objects, annotation) & (FLAGS.hidden | FLAGS.noView)) !== 0;

/** Undefined if the annotation stores no look, and null if it stores some, but none for the state that it is in. */
async function storedLook(pdf: EditedPdf, annotation: Dict): Promise<string | null | undefined> {
  const { objects } = pdf;
  const normal = objects.dict(annotation["/AP"])?.["/N"];
  if (await pdf.stream(normal)) return String(normal);
  const states = objects.dict(normal);
  if (!states || Object.keys(states).length === 0) return undefined;
  const state = objects.resolve(annotation["/AS"]) ?? ofField(objects, annotation, "/V") ?? "/Off";
  // Some programs write the state as a string.
  const look = states[String(state)] ?? states[`/${textOf(state)}`];
  return (await pdf.stream(look)) ? String(look) : null;
}

/** A look is scaled so that its box, once its own matrix has moved that, fills the annotation's. */
function fitting(objects: Objects, form: Dict, annotation: Dict): Matrix | undefined {
  const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = finiteNumbers(objects, form["/Matrix"]);
  const [x1, y1, x2, y2] = boxIn(objects, form["/BBox"]);
  const corners: Point[] = [
    [x1, y1],
    [x1, y2],
    [x2, y1],
    [x2, y2],
  ];
  const from = boxAround(corners.map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]));
  const to = boxIn(objects, annotation["/Rect"]);
  const across = (to[2] - to[0]) / (from[2] - from[0]);
  const up = (to[3] - to[1]) / (from[3] - from[1]);
  if (!(across * up > 0 && Number.isFinite(across * up))) return undefined;
  return [across, 0, 0, up, to[0] - from[0] * across, to[1] - from[1] * up];
}

/** A sticky note, or an annotation that asks for it, stays upright on a turned page. It turns about its upper left corner. */
function keepingUpright(objects: Objects, annotation: Dict, page: Dict): Matrix {
  const staysUpright = flagsOf(objects, annotation) & FLAGS.noRotate || annotation["/Subtype"] === "/Text";
  const turn = numberIn(objects, inherited(objects, page, "/Rotate")) ?? 0;
  if (!staysUpright || turn % 90 !== 0) return UNCHANGED;
  const cos = Math.round(Math.cos((turn * Math.PI) / 180));
  const sin = Math.round(Math.sin((turn * Math.PI) / 180));
  const [left, , , top] = boxIn(objects, annotation["/Rect"]);
  return multiply([1, 0, 0, 1, -left, -top], [cos, sin, -sin, cos, left, top]);
}

/** Undefined for an annotation that shows nothing, such as a box that is not ticked or a signature of no size. */
export async function lookOf(
  pdf: EditedPdf,
  annotation: Dict,
  page: Dict,
  setters: Setters,
): Promise<Look | undefined> {
  const { objects } = pdf;
  const isField = objects.resolve(annotation["/Subtype"]) === "/Widget";
  const upright = keepingUpright(objects, annotation, page);
  const stored = isField && isStale(objects, annotation) ? undefined : await storedLook(pdf, annotation);
  if (stored === null) return undefined;
  if (!stored && !isField) return { form: await addCommentLook(pdf, annotation, setters), matrix: upright };

  const form = stored ?? (await addFieldLook(pdf, annotation, setters));
  const dict = objects.dict(form) ?? {};
  // A viewer forgives a look the lack of these, but not a form on a page.
  dict["/Subtype"] = "/Form";
  const shared = objects.dict(objects.dict(objects.catalog["/AcroForm"])?.["/DR"]);
  const own = objects.dict(dict["/Resources"]);
  if (isField && shared && !own?.["/Font"] && (await pdf.streamData(form))?.includes("Tf")) {
    dict["/Resources"] = { ...shared, ...own };
  }
  const matrix = fitting(objects, dict, annotation);
  return matrix && { form, matrix: multiply(matrix, upright) };
}

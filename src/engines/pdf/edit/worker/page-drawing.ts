import type { Dict, Objects, Value } from "../../worker/objects";
import { inherited } from "../../worker/page-tree";
import { asNumber, numberIn, numbersIn } from "../../worker/streams";
import { nestingOperatorsOf } from "../../worker/tokens";
import type { EditedPdf } from "./edited-pdf";

export type Matrix = readonly [a: number, b: number, c: number, d: number, e: number, f: number];

export type Box = readonly [left: number, bottom: number, right: number, top: number];

/**
 * A page as a viewer shows it: cropped, turned, and measured in points from its lower left corner.
 * `matrix` leads from that upright space to the page's user space.
 */
export type PageView = { width: number; height: number; matrix: Matrix };

export type Drawing = {
  /** A reference to a form XObject. Any number of pages may share one. */
  form: string;
  /** Leads from the form's space to the page's user space. A form in upright space takes the view's. */
  matrix?: Matrix;
  /** Puts the form behind the page's content. */
  under?: boolean;
  /** Tells screen readers to skip the form, which keeps a tagged file valid. A name says what the form is. */
  artifact?: true | "Watermark" | "Header" | "Footer";
};

const LETTER_PAGE: Box = [0, 0, 612, 792];

/** The matrix that has the effect of `first` and then of `second`. */
export function multiply(first: Matrix, second: Matrix): Matrix {
  const [a, b, c, d, e, f] = first;
  const [g, h, i, j, k, l] = second;
  return [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l];
}

/** PDF has no exponents, so numbers are rounded before one would appear. */
export const rounded = (number: number): number => Number(number.toFixed(6));

/** Numbers as a content stream has them. */
export const operands = (numbers: readonly number[]): string => numbers.map(rounded).join(" ");

function boxOf(objects: Objects, page: Dict, key: string): Box | undefined {
  const [x1 = Number.NaN, y1 = Number.NaN, x2 = Number.NaN, y2 = Number.NaN] = numbersIn(
    objects,
    inherited(objects, page, key),
  );
  return withArea([Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)]);
}

const withArea = (box: Box): Box | undefined => (box[2] > box[0] && box[3] > box[1] ? box : undefined);

function overlap(one: Box, other: Box): Box | undefined {
  const { max, min } = Math;
  return withArea([max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])]);
}

export function viewOf(objects: Objects, page: Dict): PageView {
  const media = boxOf(objects, page, "/MediaBox") ?? LETTER_PAGE;
  const [left, bottom, right, top] = overlap(media, boxOf(objects, page, "/CropBox") ?? media) ?? media;
  const givenUnit = numberIn(objects, page["/UserUnit"]) ?? 1;
  const unit = givenUnit > 0 ? givenUnit : 1;
  const [across, up, step] = [(right - left) * unit, (top - bottom) * unit, 1 / unit];
  const turn = numberIn(objects, inherited(objects, page, "/Rotate")) ?? 0;
  switch (((turn % 360) + 360) % 360) {
    case 90:
      return { width: up, height: across, matrix: [0, step, -step, 0, right, bottom] };
    case 180:
      return { width: across, height: up, matrix: [-step, 0, 0, -step, right, top] };
    case 270:
      return { width: up, height: across, matrix: [0, -step, step, 0, left, top] };
    default:
      return { width: across, height: up, matrix: [step, 0, 0, step, left, bottom] };
  }
}

/** Adds a form XObject that is clipped to `box`, and returns a reference to it. */
export function addForm(pdf: EditedPdf, box: Box, resources: Value, content: Uint8Array | string): Promise<string> {
  const bounds = box.map((number) => asNumber(rounded(number)));
  return pdf.addStream({ "/Type": "/XObject", "/Subtype": "/Form", "/BBox": bounds, "/Resources": resources }, content);
}

/** What drawings have added to a file, so that its pages can share it. */
type Additions = {
  /** By content. */
  streams: Map<string, string>;
  /** Leads from a dictionary of the file to a reference to our copy of it. A copy leads to itself. */
  copies: Map<Dict, string>;
};

const ADDITIONS = new WeakMap<Objects, Additions>();

function additionsTo(objects: Objects): Additions {
  const additions = ADDITIONS.get(objects) ?? { streams: new Map(), copies: new Map() };
  ADDITIONS.set(objects, additions);
  return additions;
}

async function sharedStream(pdf: EditedPdf, content: string): Promise<string> {
  const { streams } = additionsTo(pdf.objects);
  const reference = streams.get(content) ?? (await pdf.addStream({}, content));
  streams.set(content, reference);
  return reference;
}

/** Pages that shared a dictionary share its copy. With a copy each, the file would grow with the square of its pages. */
function copyOf(objects: Objects, value: Value | undefined): { reference: string; dict: Dict } {
  const { copies } = additionsTo(objects);
  const original = objects.dict(value);
  const reference = (original && copies.get(original)) ?? objects.add({ value: { ...original } });
  const dict = objects.dict(reference) ?? {};
  copies.set(original ?? dict, reference).set(dict, reference);
  return { reference, dict };
}

/** Lists a form among a page's resources, and returns its name there. */
function nameOnPage(objects: Objects, page: Dict, form: string): string {
  const resources = copyOf(objects, inherited(objects, page, "/Resources"));
  const forms = copyOf(objects, resources.dict["/XObject"]);
  page["/Resources"] = resources.reference;
  resources.dict["/XObject"] = forms.reference;
  let name = `/Drawn${Number.parseInt(form, 10)}`;
  while ((forms.dict[name] ?? form) !== form) name += "x";
  forms.dict[name] = form;
  return name;
}

/** References to the streams that hold a page's content. */
export function contentsOf(objects: Objects, page: Dict): Value[] {
  const contents = page["/Contents"];
  return contents && objects.dict(contents) ? [contents] : objects.list(contents);
}

/** What must stand before and after a page's content, so that none of its state reaches what follows. */
export async function bracketsFor(
  pdf: EditedPdf,
  contents: readonly Value[],
): Promise<{ before: string; after: string }> {
  const count = { q: 0, Q: 0, surplus: 0, marks: 0, texts: 0 };
  for (const stream of contents) {
    const content = (await pdf.streamData(stream))?.toString("latin1") ?? "";
    for (const operator of nestingOperatorsOf(content)) {
      if (operator === "q" || operator === "Q") count[operator]++;
      else if (operator === "BT" || operator === "ET") count.texts = operator === "BT" ? 1 : 0;
      else count.marks = Math.max(0, count.marks + (operator === "EMC" ? -1 : 1));
      count.surplus = Math.max(count.surplus, count.Q - count.q);
    }
  }
  const saved = 1 + count.surplus;
  return {
    before: "q\n".repeat(saved),
    after: `\n${"ET\n".repeat(count.texts)}${"EMC\n".repeat(count.marks)}${"Q\n".repeat(saved + count.q - count.Q)}`,
  };
}

function markedAs(artifact: Drawing["artifact"], content: string): string {
  if (!artifact) return content;
  const mark = artifact === true ? "BMC" : `<</Type /Pagination /Subtype /${artifact}>> BDC`;
  return `/Artifact ${mark}\n${content}EMC\n`;
}

/** Draws a form over or under a page. The page's own streams, and the resources that it shares, stay as they are. */
export async function drawOnPage(pdf: EditedPdf, page: Dict, drawing: Drawing): Promise<void> {
  const { form, matrix = [1, 0, 0, 1, 0, 0], under, artifact } = drawing;
  const contents = contentsOf(pdf.objects, page);
  const call = markedAs(artifact, `q ${operands(matrix)} cm ${nameOnPage(pdf.objects, page, form)} Do Q\n`);
  if (under) {
    page["/Contents"] = [await sharedStream(pdf, call), ...contents];
    return;
  }
  const { before, after } = await bracketsFor(pdf, contents);
  page["/Contents"] = [await sharedStream(pdf, before), ...contents, await sharedStream(pdf, after + call)];
}

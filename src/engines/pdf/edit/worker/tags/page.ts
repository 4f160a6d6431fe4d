import type { Dict, Value } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { numberIn, numbersIn } from "../../../worker/streams";
import type { EditedPdf } from "../edited-pdf";
import { contentOf } from "../pdfa/content";
import { type Contents, type Drawing, type Drawn, readDrawing } from "./drawing";
import type { FontUse } from "./fonts";
import { attributesOf, newTag, type Tag } from "./tree";

// LibreOffice leaves some content unmarked, such as a slide's background and, in 7.4, most cells of a sheet.

export type MendedPage = {
  /** Tags for the content that had none, in the order in which it is drawn. */
  added: Tag[];
  contentsOfMarks: Map<number, Contents>;
};

const DEEPEST_FORM = 20;
const BAD_MARKS = "parts of a page are marked in a way that the standard forbids";

const nothing = (): Contents => ({ pictures: 0, paths: 0, texts: 0, artifacts: 0, marks: 0 });

function readWith({ objects }: EditedPdf, content: string, resources: Dict, fonts: FontUse): Drawing {
  const named = objects.dict(resources["/Properties"]);
  const drawing = readDrawing(content, (name) => numberIn(objects, objects.dict(named?.[name])?.["/MCID"]));
  if (drawing.hasBadMarks) fonts.faults.add(BAD_MARKS);
  fonts.add(resources, drawing);
  return drawing;
}

/** Adds what is drawn to `contents`, and looks into the forms that it draws. */
async function count(
  pdf: EditedPdf,
  drawn: Drawn,
  resources: Dict,
  fonts: FontUse,
  contents: Contents,
  depth = 0,
): Promise<void> {
  if (drawn.kind !== "object") {
    contents[drawn.kind === "text" ? "texts" : "paths"]++;
    return;
  }
  const { dict } = pdf.objects;
  const reference = dict(resources["/XObject"])?.[drawn.name];
  if (dict(reference)?.["/Subtype"] !== "/Form" || depth > DEEPEST_FORM) {
    contents.pictures++;
    return;
  }
  const inside = dict(dict(reference)?.["/Resources"]) ?? resources;
  // A form that is drawn many times, or by many others, is read once.
  let own = fonts.forms.get(String(reference));
  if (!own) {
    own = nothing();
    fonts.forms.set(String(reference), own);
    const drawing = readWith(pdf, (await pdf.streamData(reference))?.toString("latin1") ?? "", inside, fonts);
    own.marks = drawing.nextMark;
    for (const each of drawing.drawn) {
      if (each.section && each.section.mark === undefined) own.artifacts++;
      else await count(pdf, each, inside, fonts, own, depth + 1);
    }
  }
  for (const key of ["pictures", "paths", "texts", "artifacts", "marks"] as const) contents[key] += own[key];
}

/** LibreOffice 7.4 marks a picture as an artifact, and leaves its tag empty. The tag says where the picture lies. */
function figureAt(pdf: EditedPdf, figures: readonly Tag[], box: readonly number[]): Tag | undefined {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = box;
  return figures.find((figure) => {
    const stated = attributesOf(pdf.objects, figure).find((attributes) => attributes["/BBox"]);
    const [left = 0, bottom = 0, right = 0, top = 0] = numbersIn(pdf.objects, stated?.["/BBox"]);
    const shared =
      Math.max(0, Math.min(x2, right) - Math.max(x1, left)) * Math.max(0, Math.min(y2, top) - Math.max(y1, bottom));
    return figure.kids.length === 0 && shared > 0.8 * (right - left) * (top - bottom);
  });
}

/** `taggedMarks` are the marks that a tag points to, and `figures` the page's empty ones. */
type Tagged = { taggedMarks: readonly { mark: number; form?: string }[]; figures: readonly Tag[] };

/** One page while it is marked. */
type Marking = Tagged & { pdf: EditedPdf; page: string; fonts: FontUse; mended: MendedPage };

/** Goes on inside a form that is partly marked, as a browser's translucent text is. */
async function markForm(marking: Marking, name: string, around: Dict): Promise<void> {
  const { pdf, fonts } = marking;
  const form = String(pdf.objects.dict(around["/XObject"])?.[name]);
  if (fonts.taggedForms.has(form)) return void fonts.faults.add(BAD_MARKS);
  fonts.taggedForms.add(form);
  const dict = pdf.objects.dict(form) ?? {};
  const content = await markContent(marking, form, pdf.objects.dict(dict["/Resources"]) ?? around, form);
  if (content === undefined) return;
  for (const key of ["/Filter", "/DecodeParms", "/DL"]) delete dict[key];
  await pdf.setStream(form, dict, content);
}

/** Returns the new content, if anything in it had no mark. */
async function markContent(
  marking: Marking,
  streams: Value | undefined,
  resources: Dict,
  form?: string,
): Promise<string | undefined> {
  const { pdf, page, fonts, mended } = marking;
  const content = await contentOf(pdf, streams);
  if (content === undefined) return void fonts.faults.add("a page is too large to be checked");
  const drawing = readWith(pdf, content, resources, fonts);
  const tagged = new Set(marking.taggedMarks.filter((leaf) => leaf.form === form).map(({ mark }) => mark));
  // A tag may point to a mark that is no longer drawn.
  for (const mark of tagged) drawing.nextMark = Math.max(drawing.nextMark, mark + 1);
  const contentsOfMarks = form ? new Map<number, Contents>() : mended.contentsOfMarks;

  const changes: { start: number; end: number; text: string }[] = [];
  let line: { baseline: number; tag: Tag } | undefined;
  function addTag(type: string): Tag {
    const tag = newTag(type);
    mended.added.push(tag);
    return tag;
  }
  /** Texts on one line, such as the cells of a row, share a paragraph. */
  function tagFor(drawn: Drawn, { pictures, texts }: Contents): Tag | undefined {
    if (drawn.kind !== "text") return pictures + texts > 0 ? addTag(pictures > 0 ? "/Figure" : "/P") : undefined;
    if (!line || !(Math.abs(line.baseline - drawn.baseline) < 2))
      line = { baseline: drawn.baseline, tag: addTag("/P") };
    return line.tag;
  }
  function opening(tag: Tag, contents: Contents): string {
    const mark = drawing.nextMark++;
    tag.kids.push({ page, mark, form });
    contentsOfMarks.set(mark, contents);
    return `\n${tag.type}<</MCID ${mark}>>BDC\n`;
  }

  for (const drawn of drawing.drawn) {
    const { section, start, end } = drawn;
    const mark = section?.mark;
    const contents = (mark !== undefined && contentsOfMarks.get(mark)) || nothing();
    await count(pdf, drawn, resources, fonts, contents);
    const isPartlyMarked = contents.marks > 0 || (contents.artifacts > 0 && contents.pictures + contents.texts > 0);
    if (section && contents.marks > 0) fonts.faults.add(BAD_MARKS);
    if (!section && isPartlyMarked && drawn.kind === "object") await markForm(marking, drawn.name, resources);
    else if (!section) {
      const tag = tagFor(drawn, contents);
      const text = `${tag ? opening(tag, contents) : "\n/Artifact BMC\n"}${content.slice(start, end)}\nEMC\n`;
      changes.push({ start, end, text });
    } else if (mark !== undefined) {
      contentsOfMarks.set(mark, contents);
      if (tagged.has(mark)) continue;
      tagged.add(mark);
      (tagFor(drawn, contents) ?? addTag("/Div")).kids.push({ page, mark, form });
    } else if (drawn.kind === "object" && changes.at(-1)?.start !== section.start) {
      const figure = figureAt(pdf, marking.figures, drawn.box);
      if (figure) changes.push({ ...section, text: opening(figure, contents) });
    }
  }

  if (contentsOfMarks.values().some(({ artifacts }) => artifacts > 0)) fonts.faults.add(BAD_MARKS);
  if (changes.length === 0) return undefined;
  changes.sort((a, b) => a.start - b.start);
  const pieces = changes.map(({ start, text }, at) => content.slice(changes[at - 1]?.end ?? 0, start) + text);
  return pieces.join("") + content.slice(changes.at(-1)?.end);
}

/** Marks all that a page draws. */
export async function mendPage(pdf: EditedPdf, page: string, tagged: Tagged, fonts: FontUse): Promise<MendedPage> {
  const { objects } = pdf;
  const dict = objects.dict(page) ?? {};
  const resources = objects.dict(inherited(objects, dict, "/Resources")) ?? {};
  const mended: MendedPage = { added: [], contentsOfMarks: new Map() };
  const content = await markContent({ ...tagged, pdf, page, fonts, mended }, dict["/Contents"], resources);
  if (content !== undefined) dict["/Contents"] = await pdf.addStream({}, content);
  return mended;
}

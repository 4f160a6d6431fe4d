import type { Dict } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { numbersIn } from "../../../worker/streams";
import type { EditedPdf } from "../edited-pdf";
import { type Drawn, readDrawing } from "./drawing";
import type { FontUse } from "./fonts";
import { attributesOf, newTag, type Tag } from "./tree";

// LibreOffice leaves some content unmarked, such as a slide's background and, in 7.4, most cells of a sheet.

/** What a piece of content shows. */
export type Contents = { pictures: number; paths: number; texts: number };

export type MendedPage = {
  /** Tags for the content that had none, in the order in which it is drawn. */
  added: Tag[];
  contentsOfMarks: Map<number, Contents>;
};

const DEEPEST_FORM = 20;

const nothing = (): Contents => ({ pictures: 0, paths: 0, texts: 0 });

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
  const drawing = readDrawing((await pdf.streamData(reference))?.toString("latin1") ?? "");
  fonts.add(inside, drawing);
  for (const each of drawing.drawn) await count(pdf, each, inside, fonts, contents, depth + 1);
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

/** Marks all that a page draws. `taggedMarks` are the marks that a tag points to, and `figures` the page's empty ones. */
export async function mendPage(
  pdf: EditedPdf,
  page: string,
  { taggedMarks, figures }: { taggedMarks: ReadonlySet<number>; figures: readonly Tag[] },
  fonts: FontUse,
): Promise<MendedPage> {
  const { objects } = pdf;
  const dict = objects.dict(page) ?? {};
  const resources = objects.dict(inherited(objects, dict, "/Resources")) ?? {};
  const content = (await pdf.streamData(dict["/Contents"]))?.toString("latin1");
  const mended: MendedPage = { added: [], contentsOfMarks: new Map() };
  if (content === undefined) {
    fonts.faults.add("a page is too large to be checked");
    return mended;
  }
  const drawing = readDrawing(content);
  fonts.add(resources, drawing);

  const changes: { start: number; end: number; text: string }[] = [];
  const adopted = new Set<number>();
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
    tag.kids.push({ page, mark });
    mended.contentsOfMarks.set(mark, contents);
    return `\n${tag.type}<</MCID ${mark}>>BDC\n`;
  }

  for (const drawn of drawing.drawn) {
    const { section, start, end } = drawn;
    const mark = section?.mark;
    const contents = (mark !== undefined && mended.contentsOfMarks.get(mark)) || nothing();
    await count(pdf, drawn, resources, fonts, contents);
    if (!section) {
      const tag = tagFor(drawn, contents);
      const text = `${tag ? opening(tag, contents) : "\n/Artifact BMC\n"}${content.slice(start, end)}\nEMC\n`;
      changes.push({ start, end, text });
    } else if (mark !== undefined) {
      mended.contentsOfMarks.set(mark, contents);
      if (taggedMarks.has(mark) || adopted.has(mark)) continue;
      adopted.add(mark);
      (tagFor(drawn, contents) ?? addTag("/Div")).kids.push({ page, mark });
    } else if (drawn.kind === "object" && changes.at(-1)?.start !== section.start) {
      const figure = figureAt(pdf, figures, drawn.box);
      if (figure) changes.push({ ...section, text: opening(figure, contents) });
    }
  }

  if (changes.length === 0) return mended;
  const pieces = changes.map(({ start, text }, at) => content.slice(changes[at - 1]?.end ?? 0, start) + text);
  dict["/Contents"] = await pdf.addStream({}, pieces.join("") + content.slice(changes.at(-1)?.end));
  return mended;
}

import type { MEND_TAGS } from "../../../../../catalog/operations/pdf-edits";
import { ConvertdError } from "../../../../../core/errors";
import type { Objects } from "../../../worker/objects";
import { textOf } from "../../../worker/strings";
import type { Edit, EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { describeAnnotation, retagAnnotations, tagAnnotations } from "./annotations";
import { setPdfuaClaim } from "./claim";
import { FontUse } from "./fonts";
import { tidyAnnotations, tidyTags } from "./foreign";
import { mendNesting } from "./nesting";
import { type MendedPage, mendPage } from "./page";
import { isTag, leavesIn, readTags, setType, type Tag, tagsIn, writeTags } from "./tree";

/** A line, a box or an arrow is one path that is filled and one that is stroked. */
const PATHS_OF_PLAIN_SHAPE = 2;
const MOST_PAGES_NAMED = 10;

type Pages = Map<string, MendedPage>;

const pageOf = (tag: Tag): string => leavesIn(tag)[0]?.page ?? String(tag.dict["/Pg"]);

/** Puts each page's new tags after the last part of the document that begins on that page or an earlier one. */
function placeNewTags(objects: Objects, document: Tag, pages: Pages): void {
  const numbers = new Map(objects.pages.map((page, number) => [page, number]));
  const added = [...pages.values()].map((page) => page.added);
  let next = 0;
  document.kids = document.kids.flatMap((kid) => {
    const from = next;
    next = Math.max(next, numbers.get(isTag(kid) ? pageOf(kid) : kid.page) ?? 0);
    return [...added.slice(from, next).flat(), kid];
  });
  document.kids = document.kids.concat(added.slice(next).flat());
}

function isPlainShape(figure: Tag, pages: Pages): boolean {
  const contents = leavesIn(figure).flatMap((leaf) =>
    "mark" in leaf ? (pages.get(leaf.page)?.contentsOfMarks.get(leaf.mark) ?? []) : [],
  );
  if (leavesIn(figure).some((leaf) => "form" in leaf && leaf.form)) return false;
  const paths = contents.reduce((sum, each) => sum + each.paths, 0);
  return figure.kids.length > 0 && paths <= PATHS_OF_PLAIN_SHAPE && contents.every(({ pictures }) => pictures === 0);
}

/** Only the author can say what a picture shows. A plain shape shows nothing but the text in it, so it needs no words. */
function undescribedFigures(objects: Objects, document: Tag, pages: Pages): string[] {
  const numbers = new Set<number>();
  for (const tag of tagsIn(document)) {
    if (tag.type !== "/Figure" && tag.type !== "/Formula") continue;
    if (textOf(tag.dict["/Alt"] ?? tag.dict["/ActualText"]).trim()) continue;
    if (tag.type === "/Figure" && isPlainShape(tag, pages)) setType(tag, "/Div");
    else numbers.add(objects.pages.indexOf(pageOf(tag)) + 1);
  }
  if (numbers.size === 0) return [];
  const named = [...numbers].sort((a, b) => a - b).slice(0, MOST_PAGES_NAMED);
  const where = `${numbers.size > 1 ? "pages" : "page"} ${named.join(", ")}${numbers.size > named.length ? " and more" : ""}`;
  return [`a picture, chart or equation has no description (alternative text) on ${where}`];
}

/** Tags all that has no tag, and gives the tree the shape that PDF/UA wants. Adds what it cannot mend to `fonts.faults`. */
async function completeTags(pdf: EditedPdf, fonts: FontUse, context: EditContext): Promise<void> {
  const { objects } = pdf;
  objects.catalog["/StructTreeRoot"] ??= objects.add({ value: { "/Type": "/StructTreeRoot" } });
  objects.catalog["/MarkInfo"] = { "/Marked": true };
  const root = objects.dict(objects.catalog["/StructTreeRoot"]) ?? {};
  const document = readTags(objects, root);
  retagAnnotations(objects, document);
  const leaves = Map.groupBy(leavesIn(document), ({ page }) => page);
  const tags = [...tagsIn(document)];
  const emptyFigures = Map.groupBy(
    tags.filter(({ type, kids }) => type === "/Figure" && kids.length === 0),
    pageOf,
  );
  const isBareLink = (tag: Tag): boolean => tag.type === "/Link" && leavesIn(tag).every((leaf) => "mark" in leaf);
  const bareLinks = Map.groupBy(tags.filter(isBareLink), pageOf);
  const tagged = new Set(leavesIn(document).flatMap((leaf) => ("annotation" in leaf ? leaf.annotation : [])));

  const faults = fonts.faults;
  const pages: Pages = new Map();
  for (const page of objects.pages) {
    const taggedMarks = leaves.get(page)?.filter((leaf) => "mark" in leaf) ?? [];
    const mended = await mendPage(pdf, page, { taggedMarks, figures: emptyFigures.get(page) ?? [] }, fonts);
    const untagged: string[] = [];
    for (const reference of objects.list(objects.dict(page)?.["/Annots"]).map(String)) {
      const annotation = objects.dict(reference) ?? {};
      describeAnnotation(objects, annotation);
      await fonts.addLooks(annotation["/AP"]);
      if (annotation["/Subtype"] === "/Screen") faults.add("it holds a video or a sound");
      if (/^\/(TrapNet|PrinterMark)$/.test(String(annotation["/Subtype"]))) faults.add("it holds marks for printing");
      if (!tagged.has(reference)) untagged.push(reference);
    }
    mended.added.push(...tagAnnotations(objects, page, untagged, bareLinks.get(page) ?? []));
    pages.set(page, mended);
    context.progress(pages.size / objects.pages.length);
  }
  placeNewTags(objects, document, pages);
  mendNesting(objects, document);
  for (const fault of undescribedFigures(objects, document, pages)) faults.add(fault);
  writeTags(objects, root, document);
}

/** For a PDF from any program. Returns the faults that remain. `standard` names the aim if the tags are refused. */
export async function tagAnyPdf(pdf: EditedPdf, context: EditContext, standard: string): Promise<string[]> {
  const { objects } = pdf;
  const refusal = tidyTags(objects);
  if (refusal) throw new ConvertdError("not_conformant", `The PDF cannot be made ${standard}: ${refusal}.`);
  if (!objects.dict(objects.catalog["/StructTreeRoot"])?.["/K"]) {
    const message = "The PDF had no tags. Its text is now tagged as paragraphs, with no headings, lists or tables.";
    context.warn("tags_guessed", message);
  }
  tidyAnnotations(objects);
  const fonts = new FontUse(pdf);
  await completeTags(pdf, fonts, context);
  return [...fonts.faults];
}

export const mendTags: Edit<typeof MEND_TAGS> = async (pdf, { pdfua }, context) => {
  const { objects } = pdf;
  const fonts = new FontUse(pdf);
  const { faults } = fonts;
  await completeTags(pdf, fonts, context);
  if (!pdfua) return;

  await fonts.mend();
  if (!textOf(objects.catalog["/Lang"])) faults.add("the document does not say which language it is in");
  await setPdfuaClaim(pdf, faults.size === 0);
  if (faults.size > 0)
    context.warn("pdfua_not_met", `The result is tagged, but is not PDF/UA: ${[...faults].join("; ")}.`);
};

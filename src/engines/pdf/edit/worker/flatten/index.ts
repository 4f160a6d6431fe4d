import type { FLATTEN_PDF } from "../../../../../catalog/operations/pdf-edits";
import { ConvertdError } from "../../../../../core/errors";
import { type Attachment, attachmentName, listAttachments, setAttachments } from "../../../worker/attachments";
import { shownValue } from "../../../worker/field-values";
import { type Dict, isReference, type Objects, type Value } from "../../../worker/objects";
import { freeName } from "../attach";
import type { Edit, EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { addForm, drawOnPage, operands } from "../page-drawing";
import { EVERYWHERE, isComment, textOfComment } from "./comment-look";
import { isHidden, type Look, lookOf } from "./look";
import { type Marked, Retagging } from "./retag";
import { Setters } from "./text-box";

const MOST_PAGES_NAMED = 10;

type Shown = Look & { annotation: Dict };

/** The page number of each thing that the result cannot show. */
type Losses = { notes: number[]; hidden: number[]; redactions: number[] };

const typeOf = (objects: Objects, annotation: Dict | undefined): string =>
  String(objects.resolve(annotation?.["/Subtype"]));

/** Links, media and marks for redaction are neither fields nor comments. A pop-up goes with its comment. */
function isFlattened(objects: Objects, annotation: Dict): boolean {
  const type = typeOf(objects, annotation);
  const owner = type === "/Popup" ? objects.dict(annotation["/Parent"]) : annotation;
  return !owner || type === "/Widget" || isComment(typeOf(objects, owner));
}

/** A viewer shows a reply in the pop-up of the comment that it answers, and not on the page. */
function isOnPage(objects: Objects, annotation: Dict): boolean {
  const type = typeOf(objects, annotation);
  const isReply = type === "/Text" && annotation["/IRT"] !== undefined && annotation["/RT"] !== "/Group";
  return type !== "/Popup" && !isReply && !isHidden(objects, annotation);
}

function noteLoss(objects: Objects, annotation: Dict, number: number, losses: Losses): void {
  const type = typeOf(objects, annotation);
  if (type === "/Popup") return;
  if (isHidden(objects, annotation)) {
    if (type !== "/Widget" || shownValue(objects, annotation).trim()) losses.hidden.push(number);
  } else if (!["/Widget", "/FreeText", "/FileAttachment"].includes(type) && textOfComment(objects, annotation).trim()) {
    losses.notes.push(number);
  }
}

function warnOfLosses(context: EditContext, { notes, hidden, redactions }: Losses): void {
  function counted(numbers: number[]): string {
    const pages = [...new Set(numbers)];
    const named = pages.slice(0, MOST_PAGES_NAMED).join(", ") + (pages.length > MOST_PAGES_NAMED ? " and more" : "");
    return `${numbers.length}, on ${pages.length > 1 ? "pages" : "page"} ${named}`;
  }
  if (notes.length > 0) {
    context.warn("comments_dropped", `Comments whose text shows only in a pop-up have lost it: ${counted(notes)}.`);
  }
  if (hidden.length > 0) {
    context.warn(
      "features_dropped",
      `Fields and comments that a screen does not show are left out: ${counted(hidden)}.`,
    );
  }
  if (redactions.length > 0) {
    const found = `Marks for redaction are left as they are: ${counted(redactions)}.`;
    context.warn("not_redacted", `${found} What lies beneath them can still be read.`);
  }
}

/** Draws all of a page's looks as one form. Each stays in its layer and in its tag. */
async function drawLooks(pdf: EditedPdf, page: string, shown: readonly Shown[], tags: Retagging): Promise<void> {
  const { objects } = pdf;
  const forms: Dict = {};
  const layers: Dict = {};
  const marked: Marked[] = [];
  const calls = shown.map(({ annotation, form, matrix }, at) => {
    forms[`/Look${at}`] = form;
    let call = `q ${operands(matrix)} cm /Look${at} Do Q\n`;
    if (objects.dict(annotation["/OC"])) {
      layers[`/Layer${at}`] = annotation["/OC"] ?? null;
      call = `/OC /Layer${at} BDC\n${call}EMC\n`;
    }
    if (!tags.isTagged(annotation)) return objects.catalog["/StructTreeRoot"] ? `/Artifact BMC\n${call}EMC\n` : call;
    marked.push({ annotation, mark: marked.length });
    return `/Span <</MCID ${marked.length - 1}>> BDC\n${call}EMC\n`;
  });
  const form = await addForm(pdf, EVERYWHERE, { "/XObject": forms, "/Properties": layers }, calls.join(""));
  tags.pointTo(form, page, marked);
  await drawOnPage(pdf, objects.dict(page) ?? {}, { form });
}

/** A file that was pinned to a page becomes an attachment of the document. */
function keepFiles(objects: Objects, annotations: Iterable<Dict>): void {
  const files = [...annotations].flatMap((annotation) =>
    objects.dict(annotation["/FS"]) ? [annotation["/FS"] ?? null] : [],
  );
  if (files.length === 0) return;
  const attachments: Attachment[] = listAttachments(objects);
  const taken = new Set(attachments.map(({ key }) => key));
  for (const specification of new Set(files).difference(new Set(attachments.map((each) => each.specification)))) {
    const key = freeName(attachmentName(objects, { key: "attachment", specification }), taken);
    taken.add(key);
    attachments.push({ key, specification });
  }
  setAttachments(objects, attachments);
}

/** An action or a signature may still name a field, which would keep its value in the file. So each is erased. */
function removeForm(objects: Objects, annotations: Iterable<Value>): void {
  const { catalog, dict, list } = objects;
  const fields = new Set(list(dict(catalog["/AcroForm"])?.["/Fields"]));
  for (const field of fields) for (const kid of list(dict(field)?.["/Kids"])) fields.add(kid);
  for (const each of [...fields, ...annotations]) if (isReference(each)) objects.replace(each, { value: null });
  for (const key of ["/AcroForm", "/Perms", "/DSS"]) delete catalog[key];
}

export const flatten: Edit<typeof FLATTEN_PDF> = async (pdf, _options, context) => {
  const { objects } = pdf;
  if (objects.resolve(objects.catalog["/NeedsRendering"]) === true) {
    const found = "The PDF is a dynamic XFA form, and flattening would leave only its placeholder page.";
    throw new ConvertdError("unsupported_input", `${found} Print the form to PDF in Adobe Reader instead.`);
  }
  const setters = new Setters(pdf);
  const tags = new Retagging(objects);
  const losses: Losses = { notes: [], hidden: [], redactions: [] };
  const removed = new Map<Dict, Value>();
  for (const [at, reference] of objects.pages.entries()) {
    const page = objects.dict(reference) ?? {};
    const kept: Value[] = [];
    const shown: Shown[] = [];
    for (const listed of objects.list(page["/Annots"])) {
      const annotation = objects.dict(listed);
      if (!annotation) continue;
      if (typeOf(objects, annotation) === "/Redact") losses.redactions.push(at + 1);
      if (!isFlattened(objects, annotation)) {
        kept.push(listed);
        continue;
      }
      removed.set(annotation, listed);
      noteLoss(objects, annotation, at + 1, losses);
      const look = isOnPage(objects, annotation) && (await lookOf(pdf, annotation, page, setters));
      if (look) shown.push({ ...look, annotation });
    }
    if (shown.length > 0) await drawLooks(pdf, reference, shown, tags);
    if (kept.length > 0) page["/Annots"] = kept;
    else delete page["/Annots"];
    context.progress((at + 1) / objects.pages.length);
  }
  await setters.finish(context);
  for (const annotation of removed.keys()) tags.replace(annotation);
  keepFiles(objects, removed.keys());
  removeForm(objects, removed.values());
  warnOfLosses(context, losses);
};

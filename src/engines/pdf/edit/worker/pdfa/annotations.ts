import { inherited } from "../../../worker/field-values";
import type { Dict, Value } from "../../../worker/objects";
import { asNumber, numberIn } from "../../../worker/streams";
import type { EditContext } from "../edit";
import type { EditedPdf } from "../edited-pdf";
import { addCommentLook, isComment } from "../flatten/comment-look";
import { addFieldLook, isStale } from "../flatten/field-look";
import { boxIn } from "../flatten/pen";
import { Setters } from "../flatten/text-box";
import { addForm } from "../page-drawing";
import type { Conforming } from "./conforming";
import type { ContentMender } from "./content";
import { TRANSPARENCY } from "./graphics";
import { isRemovedLayer } from "./layers";

// Links, comments and the boxes of a form's fields are all annotations.

const IN_EVERY_PART =
  /^\/(Text|Link|FreeText|Line|Square|Circle|Highlight|Underline|Squiggly|StrikeOut|Stamp|Ink|Popup|Widget|PrinterMark|TrapNet)$/;
const FROM_PART_2 = /^\/(Polygon|PolyLine|Caret|Watermark|Redact|FileAttachment)$/;
const FLAGS = { invisible: 1, hidden: 2, print: 4, noView: 32, toggleNoView: 256 };

/** What a picture of a page can show in an annotation's place. */
export type Unmended = { annotation: Value; faults: Set<string> };

const kindOf = ({ pdf: { objects } }: Conforming, annotation: Dict): string =>
  String(objects.resolve(annotation["/Subtype"]));

function isHidden(job: Conforming, annotation: Dict): boolean {
  const flags = numberIn(job.pdf.objects, annotation["/F"]) ?? 0;
  return (flags & (FLAGS.hidden | FLAGS.noView)) !== 0 || isRemovedLayer(job, annotation["/OC"]);
}

/** Says whether an annotation of this kind may stay. */
function admit(job: Conforming, annotation: Dict): boolean {
  const kind = kindOf(job, annotation);
  if (kind === "/FileAttachment" && job.part < 3) return false;
  if (!IN_EVERY_PART.test(kind) && !FROM_PART_2.test(kind)) {
    job.lose("feature", `annotations of the kind ${kind.slice(1)}`);
    return false;
  }
  return true;
}

/** A hidden field keeps its value, and stays unseen by having no size. */
function hide(job: Conforming, annotation: Dict): boolean {
  const kind = kindOf(job, annotation);
  if (kind === "/Popup") return true;
  if (kind !== "/Widget") {
    job.lose("feature", "hidden comments and links");
    return false;
  }
  annotation["/Rect"] = [0, 0, 0, 0].map(asNumber);
  delete annotation["/AP"];
  return true;
}

const addEmptyLook = (pdf: EditedPdf): Promise<string> => addForm(pdf, [0, 0, 1, 1], {}, "");

async function fieldLook(pdf: EditedPdf, widget: Dict, own: Value | undefined, setters: Setters): Promise<Value> {
  const { objects } = pdf;
  const [left, bottom, right, top] = boxIn(objects, widget["/Rect"]);
  const draw = (): Promise<string> =>
    right > left && top > bottom ? addFieldLook(pdf, widget, setters) : addEmptyLook(pdf);
  if (inherited(objects, widget, "/FT") !== "/Btn") return own && !isStale(objects, widget) ? own : draw();
  // A button has a look for each of its states.
  const normal = objects.dict(widget["/AP"])?.["/N"];
  if (normal && !objects.isStream(normal) && Object.keys(objects.dict(normal) ?? {}).length > 0) return normal;
  const look = own ?? (await draw());
  const state = String(objects.resolve(widget["/AS"]) ?? inherited(objects, widget, "/V"));
  widget["/AS"] = state.startsWith("/") ? state : "/Off";
  return { [widget["/AS"]]: look };
}

async function commentLook(pdf: EditedPdf, comment: Dict, setters: Setters): Promise<string> {
  const look = await addCommentLook(pdf, comment, setters);
  // It is drawn in the page's space, and a viewer fits its box to the comment's.
  Object.assign(pdf.objects.dict(look) ?? {}, { "/BBox": boxIn(pdf.objects, comment["/Rect"]).map(asNumber) });
  return look;
}

/** Leaves only the look that is shown at rest, and draws one where PDF/A wants it. */
async function settleLook(job: Conforming, annotation: Dict, setters: Setters): Promise<void> {
  const { pdf } = job;
  const { objects } = pdf;
  const kind = kindOf(job, annotation);
  const normal = objects.dict(annotation["/AP"])?.["/N"];
  const shown = objects.isStream(normal) ? normal : objects.dict(normal)?.[String(objects.resolve(annotation["/AS"]))];
  let look = objects.isStream(shown) ? shown : undefined;
  const mayLack = kind === "/Link" || kind === "/Popup" || (job.part === 1 && IN_EVERY_PART.test(kind));
  if (kind === "/Widget") look = await fieldLook(pdf, annotation, look, setters);
  else if (!mayLack) look ??= await (isComment(kind) ? commentLook(pdf, annotation, setters) : addEmptyLook(pdf));
  if (look) annotation["/AP"] = { "/N": look };
  else delete annotation["/AP"];
}

async function faultsOf(job: Conforming, mender: ContentMender, annotation: Dict): Promise<Set<string>> {
  const { objects } = job.pdf;
  const faults = new Set<string>();
  const look = objects.dict(annotation["/AP"])?.["/N"];
  const resources = objects.dict(objects.dict(objects.catalog["/AcroForm"])?.["/DR"]) ?? {};
  for (const each of objects.isStream(look) ? [look] : Object.values(objects.dict(look) ?? {})) {
    if (!objects.isStream(each)) continue;
    Object.assign(objects.dict(each) ?? {}, { "/Subtype": "/Form" });
    for (const fault of await mender.mendDrawing(String(each), { resources, depth: 0 })) faults.add(fault);
  }
  if (job.part === 1 && (numberIn(objects, annotation["/CA"]) ?? 1) !== 1) {
    if (kindOf(job, annotation) === "/Link" || kindOf(job, annotation) === "/Popup") delete annotation["/CA"];
    else faults.add(TRANSPARENCY);
  }
  return faults;
}

/** Says whether the annotation stays. */
async function mendAnnotation(job: Conforming, annotation: Dict, setters: Setters): Promise<boolean> {
  if (!admit(job, annotation) || (isHidden(job, annotation) && !hide(job, annotation))) {
    // Tags and replies may still point to it, and would keep what it holds in the file.
    for (const key of Object.keys(annotation)) delete annotation[key];
    return false;
  }
  const forbidden = FLAGS.invisible | FLAGS.hidden | FLAGS.noView | FLAGS.toggleNoView;
  annotation["/F"] = asNumber(((numberIn(job.pdf.objects, annotation["/F"]) ?? 0) & ~forbidden) | FLAGS.print);
  await settleLook(job, annotation, setters);
  // A stamp shows the same, and keeps the comment's text.
  if (job.part === 1 && FROM_PART_2.test(kindOf(job, annotation))) annotation["/Subtype"] = "/Stamp";
  return true;
}

export async function mendAnnotations(job: Conforming, context: EditContext): Promise<void> {
  const { objects } = job.pdf;
  const setters = new Setters(job.pdf);
  for (const reference of objects.pages) {
    const page = objects.dict(reference) ?? {};
    const kept: Value[] = [];
    for (const value of objects.list(page["/Annots"])) {
      const annotation = objects.dict(value);
      if (annotation?.["/Subtype"] && (await mendAnnotation(job, annotation, setters))) kept.push(value);
    }
    if (page["/Annots"]) page["/Annots"] = kept;
  }
  await setters.finish(context);
}

/** Mends what a page's annotations draw, and returns those that cannot be mended. */
export async function mendLooks(job: Conforming, mender: ContentMender, page: Dict): Promise<Unmended[]> {
  const { objects } = job.pdf;
  const unmended: Unmended[] = [];
  for (const annotation of objects.list(page["/Annots"])) {
    const faults = await faultsOf(job, mender, objects.dict(annotation) ?? {});
    if (faults.size > 0) unmended.push({ annotation, faults });
  }
  return unmended;
}

/** For an annotation that the picture of its page now shows. */
export async function emptyLook(job: Conforming, value: Value): Promise<void> {
  const { pdf } = job;
  const annotation = pdf.objects.dict(value) ?? {};
  const old = pdf.objects.dict(annotation["/AP"])?.["/N"];
  const empty = await addEmptyLook(pdf);
  const states = pdf.objects.isStream(old) ? [] : Object.keys(pdf.objects.dict(old) ?? {});
  annotation["/AP"] = { "/N": states.length > 0 ? Object.fromEntries(states.map((state) => [state, empty])) : empty };
  delete annotation["/CA"];
}

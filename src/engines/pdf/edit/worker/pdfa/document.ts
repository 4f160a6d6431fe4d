import { eachLinked } from "../../../worker/linked";
import type { Dict, Value } from "../../../worker/objects";
import { inherited } from "../../../worker/page-tree";
import { boxIn } from "../flatten/pen";
import type { Conforming } from "./conforming";

// What PDF/A forbids in the document as a whole: scripts, most actions, and forms that a viewer must lay out.

const ALLOWED_ACTIONS = ["/GoTo", "/GoToR", "/Thread", "/URI", "/SubmitForm"];
const PAGE_TURNS = ["/NextPage", "/PrevPage", "/FirstPage", "/LastPage"];
const SIDES = { shortest: 3, longest: 14_400 };

function isForbiddenAction(job: Conforming, value: Value | undefined): boolean {
  const { objects } = job.pdf;
  const action = objects.dict(value);
  const kind = String(objects.resolve(action?.["/S"]));
  if (!action || ALLOWED_ACTIONS.includes(kind) || (kind === "/GoToE" && job.part === 3)) return false;
  if (kind === "/Named" && PAGE_TURNS.includes(String(objects.resolve(action["/N"])))) return false;
  job.lose("feature", kind === "/JavaScript" ? "scripts" : `actions of the kind ${kind.replace("/", "")}`);
  return true;
}

function removeActions(job: Conforming, dict: Dict): void {
  const { objects } = job.pdf;
  if (Object.keys(objects.dict(dict["/AA"]) ?? {}).length > 0) job.lose("feature", "actions that run by themselves");
  if (objects.dict(dict["/AA"])) delete dict["/AA"];
  if (dict["/A"] && objects.resolve(dict["/Subtype"]) === "/Widget") {
    job.lose("feature", "what a form's buttons do");
    delete dict["/A"];
  }
  // Under the same key, a tag has its attributes and a font may have a glyph.
  const hasActions = dict["/Rect"] || dict["/Title"] || dict === objects.catalog;
  const chains = (hasActions ? ["/A", "/PA", "/OpenAction"] : []).flatMap((key) => {
    if (isForbiddenAction(job, dict[key])) delete dict[key];
    return [objects.dict(dict[key]) ?? {}];
  });
  const actions = new Set(chains);
  for (const action of actions) {
    if (!action["/Next"]) continue;
    const next = objects.dict(action["/Next"]) ? [action["/Next"]] : objects.list(action["/Next"]);
    action["/Next"] = next.filter((each) => !isForbiddenAction(job, each));
    for (const each of action["/Next"]) actions.add(objects.dict(each) ?? {});
  }
}

function mendForm(job: Conforming): void {
  const { objects } = job.pdf;
  const form = objects.dict(objects.catalog["/AcroForm"]);
  if (!form) return;
  const isDynamic = objects.resolve(objects.catalog["/NeedsRendering"]) === true;
  if (form["/XFA"] && (isDynamic || (objects.pages.length === 1 && objects.list(form["/Fields"]).length === 0))) {
    job.refuse("It is a dynamic XFA form. Print the form to PDF in Adobe Reader, and send that.");
  }
  if (form["/XFA"]) job.lose("feature", "the form's XFA version");
  for (const key of ["/XFA", "/NeedAppearances", "/SigFlags"]) delete form[key];
  // A font that gets embedded holds only the glyphs in use, so what is typed later needs the font as it was.
  const resources = objects.dict(form["/DR"]);
  const fonts = Object.entries(objects.dict(resources?.["/Font"]) ?? {});
  const copies = fonts.map(([name, font]) => [name, objects.add({ value: { ...objects.dict(font) } })]);
  if (resources) form["/DR"] = { ...resources, "/Font": Object.fromEntries(copies) };
}

function mendPage(job: Conforming, page: Dict, number: number): void {
  const { objects } = job.pdf;
  delete page["/PresSteps"];
  delete page["/Thumb"];
  const resources = inherited(objects, page, "/Resources") ?? {};
  page["/Resources"] ??= typeof resources === "string" ? resources : objects.add({ value: resources });
  if (!inherited(objects, page, "/MediaBox")) page["/MediaBox"] = ["#0", "#0", "#612", "#792"];
  for (const key of job.part === 1 ? [] : ["/MediaBox", "/CropBox", "/BleedBox", "/TrimBox", "/ArtBox"]) {
    const box = inherited(objects, page, key);
    const [left, bottom, right, top] = boxIn(objects, box);
    if (!box || [right - left, top - bottom].every((side) => side >= SIDES.shortest && side <= SIDES.longest)) continue;
    if (key === "/MediaBox" || key === "/CropBox") {
      job.refuse(`The sides of page ${number} are not between ${SIDES.shortest} and ${SIDES.longest} points long.`);
    }
    delete page[key];
  }
}

export function mendDocument(job: Conforming): void {
  const { objects } = job.pdf;
  const { catalog } = objects;
  mendForm(job);
  const names = objects.dict(catalog["/Names"]) ?? {};
  if (names["/JavaScript"]) job.lose("feature", "scripts");
  for (const key of ["/JavaScript", "/AlternatePresentations", "/Renditions"]) delete names[key];
  for (const key of ["/NeedsRendering", "/Requirements", "/Perms", "/DSS", "/Version", "/Extensions"])
    delete catalog[key];
  eachLinked(objects, (holder) => {
    if (Array.isArray(holder)) return;
    removeActions(job, holder);
    // A signature must cover the whole file, and no longer does. The pass has warned of that.
    if (objects.dict(holder["/V"])?.["/ByteRange"]) delete holder["/V"];
  });
  for (const [at, page] of objects.pages.entries()) mendPage(job, objects.dict(page) ?? {}, at + 1);
}

import { isWordArt, readGraphics } from "./drawingml";
import { readHtml } from "./html";
import { child, type Element, findAll, type Parts, parseTree, partsOfType, type Relation, textOf } from "./parts";
import {
  addText,
  BODY,
  countAttachment,
  endLine,
  hidden,
  isChangingField,
  type Place,
  type Reading,
  SYMBOL_FONT,
  unsure,
  within,
} from "./reading";
import { readRtf } from "./rtf";

type Walk = {
  reading: Reading;
  /** Empty unless some style hides text. */
  styles: Map<string, Element>;
  /** The fields that have begun and not yet ended, outermost first. */
  fields: { code: string; inResult: boolean }[];
  /** The notes and embedded parts that the text refers to, and where it does so. */
  references: { name: string; id: string; place: Place }[];
};

const LINE_ENDS = new Set([
  "w:p",
  "w:br",
  "w:cr",
  "w:tab",
  "w:ptab",
  "w:noBreakHyphen",
  "w:sym",
  "w:rt",
  "w:ruby",
  "m:r",
]);
const LONGEST_STYLE_CHAIN = 20;

const settingOf = (parent: Element | undefined, name: string): string | undefined =>
  child(parent, name)?.attributes["w:val"];

function switchOf(parent: Element | undefined, name: string): boolean | undefined {
  return child(parent, name) && !/^(0|false|off)$/.test(settingOf(parent, name) ?? "");
}

function styleHides({ styles }: Walk, id: string | undefined): boolean {
  let style = styles.get(id ?? "");
  for (let depth = 0; style && depth < LONGEST_STYLE_CHAIN; depth++) {
    const hides = switchOf(child(style, "w:rPr"), "w:vanish");
    if (hides !== undefined) return hides;
    style = styles.get(settingOf(style, "w:basedOn") ?? "");
  }
  return false;
}

function placeOfRun(walk: Walk, run: Element, place: Place, paragraphHides: boolean): Place {
  const format = child(run, "w:rPr");
  // Hiding is a toggle: a character style that hides undoes a paragraph style that does.
  if (switchOf(format, "w:vanish") ?? styleHides(walk, settingOf(format, "w:rStyle")) !== paragraphHides) {
    return hidden(place);
  }
  const isSymbol = SYMBOL_FONT.test(child(format, "w:rFonts")?.attributes["w:ascii"] ?? "");
  return isSymbol || switchOf(format, "w:webHidden") ? unsure(place) : place;
}

function placeOf(element: Element, place: Place): Place {
  switch (element.name) {
    case "w:del":
    case "w:moveFrom":
    case "mc:Fallback":
      return unsure(place);
    case "w:txbxContent":
      // A target that drops text boxes drops those of a header too.
      return place.kind === "margin" ? { ...place, kind: "margin shape" } : within(place, "a text box", "shape");
    case "m:oMath":
      return within(place, "an equation", "equation");
    case "w:fldSimple":
      return isChangingField(element.attributes["w:instr"] ?? "") ? unsure(place) : place;
    case "wp:anchor":
    case "wp:inline":
      return child(element, "wp:docPr")?.attributes.hidden === "1" || isWordArt(element) ? unsure(place) : place;
    case "w:tc": {
      const format = child(element, "w:tcPr");
      return child(format, "w:vMerge") && settingOf(format, "w:vMerge") !== "restart" ? unsure(place) : place;
    }
    case "w:sdt": {
      // Word fills a bound control from its data when it opens the file.
      const settings = child(element, "w:sdtPr");
      return child(settings, "w:dataBinding") || child(settings, "w:showingPlcHdr") ? unsure(place) : place;
    }
    default:
      return place;
  }
}

function followField({ fields, reading }: Walk, mark: string | undefined): void {
  const innermost = fields.at(-1);
  if (mark === "begin") fields.push({ code: "", inResult: false });
  else if (mark === "end") fields.pop();
  else if (innermost) innermost.inResult = true;
  endLine(reading);
}

function visit(walk: Walk, element: Element, outer: Place, outerHides = false): void {
  const { name, attributes } = element;
  const { reading, fields } = walk;
  if (name === "w:rPr" || name === "w:pPr") return;
  const place = name === "w:r" ? placeOfRun(walk, element, outer, outerHides) : placeOf(element, outer);
  if (name === "w:t" || name === "m:t") {
    const isSettled = fields.every(({ code, inResult }) => inResult && !isChangingField(code));
    addText(reading, isSettled ? place : unsure(place), textOf(element));
  } else if (name === "w:instrText") {
    const innermost = fields.at(-1);
    if (innermost) innermost.code += textOf(element);
  } else if (name === "o:OLEObject") {
    if (attributes.Type === "Embed" && attributes.DrawAspect === "Icon") countAttachment(reading, place);
  } else if (name === "w:fldChar") {
    followField(walk, attributes["w:fldCharType"]);
  } else if (name === "w:footnoteReference" || name === "w:endnoteReference" || name === "w:altChunk") {
    walk.references.push({ name, id: attributes["w:id"] ?? attributes["r:id"] ?? "", place });
    endLine(reading);
  } else {
    if (name === "w:ruby") endLine(reading);
    const hides = name === "w:p" ? styleHides(walk, settingOf(child(element, "w:pPr"), "w:pStyle")) : outerHides;
    const tableHides = name === "w:tbl" && styleHides(walk, settingOf(child(element, "w:tblPr"), "w:tblStyle"));
    const inside = tableHides ? unsure(place) : place;
    for (const each of element.children) if (typeof each !== "string") visit(walk, each, inside, hides);
    if (LINE_ENDS.has(name)) endLine(reading);
  }
}

async function readNotes(walk: Walk, parts: Parts, relations: Map<string, Relation>): Promise<void> {
  for (const kind of ["footnote", "endnote"]) {
    const references = walk.references.filter(({ name }) => name === `w:${kind}Reference`);
    if (references.length === 0) continue;
    const notes = findAll(await parts.tree(partsOfType(relations, `${kind}s`)[0]), `w:${kind}`);
    const byId = new Map(notes.map((note) => [note.attributes["w:id"], note]));
    for (const { id, place } of references) {
      const note = byId.get(id);
      if (note) visit(walk, note, within(place, `the ${kind}s`, "body"));
    }
  }
}

async function readEmbedded({ references, reading }: Walk, parts: Parts, relations: Map<string, Relation>) {
  for (const { id, place: outer } of references.filter(({ name }) => name === "w:altChunk")) {
    const part = relations.get(id)?.part ?? "";
    const place = within(outer, "an embedded part", "body");
    // Words in an encoding other than UTF-8 cannot be compared.
    const content = (await parts.text(part)).replace(/[\p{L}\ufffd]{0,40}\ufffd[\p{L}\ufffd]*/gu, " ");
    if (/\.x?html?$/i.test(part)) readHtml(content, place, reading);
    else if (/\.txt$/i.test(part)) addText(reading, place, `${content}\n`);
    else if (/\.rtf$/i.test(part)) readRtf(content, place, reading);
    else if (/\.mht(ml)?$/i.test(part)) {
      const { default: PostalMime } = await import("postal-mime");
      readHtml((await PostalMime.parse(content)).html ?? "", place, reading);
    }
  }
}

/** Only the header and footer of a section's first page are sure to be shown, since it may have no other page. */
async function readMargins(walk: Walk, parts: Parts, relations: Map<string, Relation>, body: Element): Promise<void> {
  const shown = new Set<string | undefined>();
  const sections = findAll(body, "w:sectPr");
  const hasEvenPages = sections.length > 1 && (await parts.text("word/settings.xml")).includes("evenAndOddHeaders");
  for (const [index, section] of sections.entries()) {
    if (index > 0 && (hasEvenPages || /continuous|nextColumn/.test(settingOf(section, "w:type") ?? ""))) continue;
    const type = switchOf(section, "w:titlePg") ? "first" : "default";
    for (const each of section.children) {
      if (typeof each !== "string" && each.attributes["w:type"] === type) shown.add(each.attributes["r:id"]);
    }
  }
  for (const [id, { type, part }] of relations) {
    if (type !== "header" && type !== "footer") continue;
    const place: Place = { where: `a ${type}`, kind: "margin", visibility: shown.has(id) ? "shown" : "unsure" };
    visit({ ...walk, fields: [] }, await parts.tree(part), place);
  }
}

export async function readDocx(parts: Parts, reading: Reading): Promise<void> {
  const main = parts.names.find((name) => /^word\/document\d*\.xml$/.test(name)) ?? "";
  const relations = await parts.relations(main);
  const body = await parts.tree(main);
  const stylesXml = await parts.text(partsOfType(relations, "styles")[0]);
  const styles = stylesXml.includes("<w:vanish") ? findAll(parseTree(stylesXml), "w:style") : [];
  const byId = new Map(styles.map((style) => [style.attributes["w:styleId"] ?? "", style]));
  const walk: Walk = { reading, styles: byId, fields: [], references: [] };
  visit(walk, body, BODY);
  await readNotes(walk, parts, relations);
  await readEmbedded(walk, parts, relations);
  await readMargins(walk, parts, relations, body);
  await readGraphics(parts, relations, within(BODY, "a diagram", "diagram"), reading);
}

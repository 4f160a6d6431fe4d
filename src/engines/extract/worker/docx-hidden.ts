import type { Document, Element } from "domhandler";
import { removeElement } from "domutils";
import { ancestor, childElements, descendant, descendants, parseXml } from "../../../readers/xml-tree";
import { childNamed } from "./package";

/** Says whether the style with this id hides text. */
export type StyleHides = (id: string | undefined) => boolean;

const LONGEST_STYLE_CHAIN = 20;

/** A field's marks must stay in pairs, even where one of them is hidden. */
const FIELD_PARTS = ["w:rPr", "w:fldChar", "w:instrText"];
const CONTENT = ["w:t", "m:t", "w:drawing", "w:pict", "w:object", "w:sym", "w:fldChar", "w:sectPr"];

export const settingOf = (parent: Element | undefined, name: string): string | undefined =>
  childNamed(parent, name)?.attribs["w:val"];

export function switchOf(parent: Element | undefined, name: string): boolean | undefined {
  return childNamed(parent, name) && !/^(0|false|off)$/.test(settingOf(parent, name) ?? "");
}

/** Undefined if no style hides anything. */
export function hidingStyles(stylesXml: string): StyleHides | undefined {
  if (!stylesXml.includes("<w:vanish")) return undefined;
  const styles = new Map(descendants(parseXml(stylesXml), "w:style").map((each) => [each.attribs["w:styleId"], each]));
  return (id) => {
    let style = styles.get(id ?? "");
    for (let depth = 0; style && depth < LONGEST_STYLE_CHAIN; depth++) {
      const hides = switchOf(childNamed(style, "w:rPr"), "w:vanish");
      if (hides !== undefined) return hides;
      style = styles.get(settingOf(style, "w:basedOn") ?? "");
    }
    return false;
  };
}

function isHiddenRun(run: Element, styleHides: StyleHides): boolean {
  const format = childNamed(run, "w:rPr");
  const paragraphHides = styleHides(settingOf(childNamed(ancestor(run, "w:p"), "w:pPr"), "w:pStyle"));
  const tableHides = styleHides(settingOf(childNamed(ancestor(run, "w:tbl"), "w:tblPr"), "w:tblStyle"));
  // Hiding is a toggle: a character style that hides undoes a paragraph or table style that does.
  return switchOf(format, "w:vanish") ?? styleHides(settingOf(format, "w:rStyle")) !== (paragraphHides !== tableHides);
}

/** A paragraph with nothing left in it would still take a number of its list. A cell must keep one paragraph. */
function removeEmptied(paragraphs: Iterable<Element | undefined>): void {
  for (const paragraph of paragraphs) {
    if (paragraph && descendants(paragraph, ...CONTENT).length === 0) removeElement(paragraph);
  }
}

export function removeHidden(part: Document, styleHides: StyleHides = () => false): void {
  const touched = new Set<Element | undefined>();
  for (const run of descendants(part, "w:r", "m:r").filter((each) => isHiddenRun(each, styleHides))) {
    touched.add(ancestor(run, "w:p"));
    for (const child of childElements(run)) if (!FIELD_PARTS.includes(child.name)) removeElement(child);
  }
  for (const { attribs, parent } of descendants(part, "wp:docPr")) {
    const drawing = parent && (ancestor(parent, "mc:AlternateContent") ?? ancestor(parent, "w:drawing"));
    if (drawing && /^(1|true)$/.test(attribs.hidden ?? "") && descendant(drawing, "wp:docPr")?.attribs === attribs) {
      removeElement(drawing);
    }
  }
  for (const shape of descendants(part, "v:shape", "v:rect", "v:group")) {
    if (/visibility:\s*hidden/.test(shape.attribs.style ?? "")) removeElement(shape);
  }
  for (const row of descendants(part, "w:tr")) if (switchOf(childNamed(row, "w:trPr"), "w:hidden")) removeElement(row);
  removeEmptied(touched);
}

/** Removes what tracked changes delete. */
export function removeDeleted(part: Document): void {
  const touched = new Set<Element | undefined>();
  for (const deleted of descendants(part, "w:del", "w:moveFrom")) {
    touched.add(ancestor(deleted, "w:p"));
    const marksRow = (deleted.parent as Element | null)?.name === "w:trPr";
    removeElement((marksRow && ancestor(deleted, "w:tr")) || deleted);
  }
  removeEmptied(touched);
}

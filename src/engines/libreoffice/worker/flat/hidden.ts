import { type Document, type Element, isTag } from "domhandler";
import { removeElement, textContent } from "domutils";
import { ancestor, childElements, descendant, descendants } from "../../../../readers/xml-tree";
import type { Styles } from "./styles";

/** Elements whose content takes its formatting from them. */
const WRAPPERS = ["text:span", "text:a", "text:meta", "loext:content-control"];

const HIDING_FIELDS = ["text:hidden-text", "text:hidden-paragraph"];

function isHiddenSection({ attribs }: Element): boolean {
  const display = attribs["text:display"];
  return display === "none" || (display === "condition" && attribs["text:is-hidden"] === "true");
}

/** Returns whether anything was removed. */
function removeHiddenRuns(element: Element, styles: Styles, insideHidden: boolean): boolean {
  const display = styles.of(element)["text:display"];
  const hidden = display === undefined ? insideHidden : display === "none";
  let removed = false;
  for (const child of [...element.children]) {
    if (isTag(child) && WRAPPERS.includes(child.name)) removed = removeHiddenRuns(child, styles, hidden) || removed;
    else if (hidden) {
      removeElement(child);
      removed = true;
    }
  }
  return removed;
}

function removeHiddenSections(document: Document): boolean {
  const hidden = descendants(document, "text:section").filter(isHiddenSection);
  for (const section of hidden) removeElement(section);
  return hidden.length > 0;
}

/** Removes hidden sections, and the text and paragraphs that fields hide. Returns whether there were any. */
export function removeHiddenParts(document: Document): boolean {
  const hadSections = removeHiddenSections(document);
  const fields = descendants(document, ...HIDING_FIELDS).filter(({ attribs }) => attribs["text:is-hidden"] === "true");
  for (const field of fields) {
    const paragraph =
      field.name === "text:hidden-paragraph" && (ancestor(field, "text:p") ?? ancestor(field, "text:h"));
    removeElement(paragraph || field);
  }
  return hadSections || fields.length > 0;
}

/** Removes hidden text, paragraphs and sections. Returns whether there were any. */
export function removeHidden(document: Document, styles: Styles): boolean {
  const hidden: Element[] = [];
  let changed = removeHiddenParts(document);
  for (const paragraph of descendants(document, "text:p", "text:h")) {
    if (!removeHiddenRuns(paragraph, styles, false)) continue;
    changed = true;
    const isOnlyChild = paragraph.parent && childElements(paragraph.parent).length === 1;
    if (textContent(paragraph) || descendant(paragraph, "draw:frame")) continue;
    // A list item with nothing left in it would still show its number.
    const parent = paragraph.parent && isTag(paragraph.parent) ? paragraph.parent : undefined;
    hidden.push(isOnlyChild && parent?.name === "text:list-item" ? parent : paragraph);
  }
  for (const element of hidden) removeElement(element);
  return changed || hidden.length > 0;
}

import type { Document } from "domhandler";
import { textContent } from "domutils";
import { ancestor, descendants, parseXml } from "../../../readers/xml-tree";
import { type Block, labelled } from "./content";
import { switchOf } from "./docx-hidden";
import { type Package, partOfType, partText, type Relation } from "./package";

const PAGE_FIELD = /^\s*(PAGE|NUMPAGES|SECTIONPAGES)\b/i;
const PAGE_MARK = "\0";
/** "Page 1 of 3" and "- 2 -" say nothing where there are no pages. */
const PAGE_NUMBER = /(\b(page|seite|p[aá]gina|p\.)\s*|-\s*)?\0(\s*(\/|\p{L}{1,4})\s*\0|\s*-(?=\s*$))?/giu;

/** The lines of a header or footer, without its page numbers. */
function linesOf(part: Document): string[] {
  let text = "";
  let inPageField = false;
  for (const element of descendants(
    part,
    "w:p",
    "w:t",
    "w:tab",
    "w:ptab",
    "w:br",
    "w:instrText",
    "w:fldChar",
    "w:fldSimple",
  )) {
    const { name, attribs } = element;
    if (ancestor(element, "mc:Fallback") || ancestor(element, "w:pPr")) continue;
    if (name === "w:instrText" || name === "w:fldSimple") {
      if (!PAGE_FIELD.test(attribs["w:instr"] ?? textContent(element))) continue;
      inPageField = name === "w:instrText";
      text += PAGE_MARK;
    } else if (name === "w:fldChar") {
      inPageField &&= attribs["w:fldCharType"] !== "end";
    } else if (name === "w:t") {
      const isNumber = inPageField || PAGE_FIELD.test(ancestor(element, "w:fldSimple")?.attribs["w:instr"] ?? "");
      if (!isNumber) text += textContent(element);
    } else text += name === "w:p" ? "\n" : " ";
  }
  const lines = text.split("\n").map((line) => line.replace(PAGE_NUMBER, "").replace(/\s+/g, " ").trim());
  return lines.filter((line) => /[\p{L}\p{N}]/u.test(line));
}

/** A file keeps the header of a first or an even page even while it is switched off. */
function shownReferences(parts: Package, relations: Relation[], body: string): Set<string | undefined> {
  const hasEvenPages = /<w:evenAndOddHeaders(?![^>]*"(0|false|off)")/.test(
    partText(parts, partOfType(relations, "settings")),
  );
  const sections = (body.match(/<w:sectPr[\s>].*?<\/w:sectPr>/gs) ?? []).flatMap((xml) =>
    descendants(parseXml(xml), "w:sectPr").slice(0, 1),
  );
  const hasFirstPage = sections.some((section) => switchOf(section, "w:titlePg"));
  const isShown = (type?: string): boolean => (type === "first" ? hasFirstPage : type !== "even" || hasEvenPages);
  const references = sections.flatMap((section) => descendants(section, "w:headerReference", "w:footerReference"));
  return new Set(references.filter(({ attribs }) => isShown(attribs["w:type"])).map(({ attribs }) => attribs["r:id"]));
}

/** Each different page header and footer, once. `body` is the XML of the main part. */
export function readMargins(
  parts: Package,
  relations: Relation[],
  body: string,
  clean: (part: Document) => void,
): Block[] {
  if (!body.includes("erReference")) return [];
  const shown = shownReferences(parts, relations, body);
  return ["Header", "Footer"].flatMap((label) => {
    const margins = relations.filter(({ id, type }) => type === label.toLowerCase() && shown.has(id));
    const texts = margins.map(({ part }) => {
      const tree = parseXml(partText(parts, part));
      clean(tree);
      return linesOf(tree).join("\n");
    });
    return [...new Set(texts)].filter(Boolean).map((text) => labelled(label, text));
  });
}

import { child, type Element, findAll, type Parts, partsOfType, type Relation, textOf } from "./parts";
import { addText, endLine, type Place, type Reading, SYMBOL_FONT, unsure } from "./reading";

// DrawingML is the language of shapes in docx, pptx and xlsx.

export const isTrue = (value: string | undefined): boolean => value === "1" || value === "true";

/** WordArt is drawn as outlines, which hold no text. */
export function isWordArt(shape: Element): boolean {
  return findAll(shape, "a:prstTxWarp").some(({ attributes }) => attributes.prst !== "textNoShape");
}

function isUnsure(element: Element): boolean {
  switch (element.name) {
    case "a:fld":
    case "mc:AlternateContent":
      return true;
    case "a:tc":
      return isTrue(element.attributes.hMerge) || isTrue(element.attributes.vMerge);
    case "a:r":
      return SYMBOL_FONT.test(child(child(element, "a:rPr"), "a:latin")?.attributes.typeface ?? "");
    case "p:sp":
    case "p:grpSp":
    case "p:graphicFrame":
      return isTrue(findAll(element, "p:cNvPr")[0]?.attributes.hidden);
    case "xdr:sp":
      return isTrue(findAll(element, "xdr:cNvPr")[0]?.attributes.hidden) || isWordArt(element);
    case "p:txBody":
      return isWordArt(element);
    default:
      return false;
  }
}

export function readShapes(element: Element, outer: Place, reading: Reading): void {
  const place = isUnsure(element) ? unsure(outer) : outer;
  if (element.name === "a:t" || element.name === "m:t") addText(reading, place, textOf(element));
  for (const each of element.children) if (typeof each !== "string") readShapes(each, place, reading);
  if (element.name === "a:p" || element.name === "a:br") endLine(reading);
}

/** Reads the SmartArt and the charts that a part refers to. A chart leaves out the labels that it has no room for. */
export async function readGraphics(
  parts: Parts,
  relations: Map<string, Relation>,
  place: Place,
  reading: Reading,
): Promise<void> {
  // The drawing is what the author's program last showed. The data may hold more than the layout has room for.
  const drawings = partsOfType(relations, "diagramDrawing");
  for (const part of drawings) readShapes(await parts.tree(part), place, reading);
  for (const part of partsOfType(relations, "diagramData")) {
    readShapes(await parts.tree(part), drawings.length > 0 ? unsure(place) : place, reading);
  }
  for (const part of partsOfType(relations, "chart")) {
    addText(reading, unsure(place), textOf(await parts.tree(part), "\n"));
  }
}

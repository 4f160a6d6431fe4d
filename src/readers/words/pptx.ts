import { isTrue, readGraphics, readShapes } from "./drawingml";
import { child, type Element, findAll, type Parts } from "./parts";
import { countAttachment, type Place, type Reading, unsure } from "./reading";

const PRESENTATION = "ppt/presentation.xml";

/** Authors park shapes beside a slide, where they are not shown. */
function isOffSlide(shape: Element, slideSize: Element | undefined): boolean {
  const corner = findAll(shape, "a:off")[0]?.attributes;
  const size = findAll(shape, "a:ext").find(({ attributes }) => attributes.cx)?.attributes;
  const left = Number(corner?.x);
  const top = Number(corner?.y);
  if (left >= Number(slideSize?.attributes.cx) || top >= Number(slideSize?.attributes.cy)) return true;
  return left + Number(size?.cx) < 0 || top + Number(size?.cy) < 0;
}

export async function readPptx(parts: Parts, reading: Reading): Promise<void> {
  const presentation = child(await parts.tree(PRESENTATION), "p:presentation");
  const relations = await parts.relations(PRESENTATION);
  const slides = findAll(child(presentation, "p:sldIdLst"), "p:sldId");
  reading.slides = slides.length;
  reading.pages = 0;
  for (const [index, { attributes }] of slides.entries()) {
    const part = relations.get(attributes["r:id"] ?? "")?.part ?? "";
    const slide = child(await parts.tree(part), "p:sld");
    if (!slide) continue;
    const unprinted = /^(0|false)$/.test(slide.attributes.show ?? "");
    if (!unprinted) reading.pages++;
    const place: Place = { where: `slide ${index + 1}`, kind: "body", visibility: "shown", unprinted };
    for (const shape of findAll(slide, "p:spTree")[0]?.children ?? []) {
      if (typeof shape === "string") continue;
      if (isTrue(findAll(shape, "p:oleObj")[0]?.attributes.showAsIcon)) countAttachment(reading, place);
      readShapes(shape, isOffSlide(shape, child(presentation, "p:sldSz")) ? unsure(place) : place, reading);
    }
    if (findAll(slide, "p:graphicFrame").length > 0) {
      await readGraphics(parts, await parts.relations(part), place, reading);
    }
  }
}

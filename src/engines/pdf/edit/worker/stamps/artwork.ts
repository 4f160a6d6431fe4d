import type { Mark, MarkLayout } from "../../../../../catalog/mark-layout";
import type { Dict } from "../../../worker/objects";
import { asNumber } from "../../../worker/streams";
import type { EditedPdf } from "../edited-pdf";
import { addForm, type Matrix, multiply, operands, type PageView } from "../page-drawing";

/** What a mark looks like. Its content draws within its size, from the origin. */
export type Artwork = Mark & { content: string; resources: Dict };

function matricesOf({ width, height }: Mark, { scale, angle, centres }: MarkLayout): Matrix[] {
  const radians = (angle * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians) * scale, Math.sin(radians) * scale];
  return centres.map(({ x, y }) => multiply([1, 0, 0, 1, -width / 2, -height / 2], [cos, sin, -sin, cos, x, y]));
}

/** A form that fills a page's view, with the artwork wherever the layout has it. */
export async function addSheet(pdf: EditedPdf, view: PageView, artwork: Artwork, layout: MarkLayout): Promise<string> {
  const box = [0, 0, view.width, view.height] as const;
  const copies = matricesOf(artwork, layout).map((matrix) => `q ${operands(matrix)} cm\n${artwork.content}Q\n`);
  const solid = await addForm(pdf, box, artwork.resources, copies.join(""));
  // PDF/A-1 forbids transparency, so a solid mark has none.
  if (layout.opacity === 1) return solid;

  // As a group it fades as a whole, and joined letters get no darker where they overlap.
  Object.assign(pdf.objects.dict(solid) ?? {}, { "/Group": { "/S": "/Transparency" } });
  const faded = { "/ca": asNumber(layout.opacity), "/CA": asNumber(layout.opacity) };
  return addForm(pdf, box, { "/XObject": { "/Mark": solid }, "/ExtGState": { "/Faded": faded } }, "/Faded gs /Mark Do");
}

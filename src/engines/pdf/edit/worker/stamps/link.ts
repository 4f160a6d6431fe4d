import type { MarkLayout } from "../../../../../catalog/mark-layout";
import type { Dict, Objects } from "../../../worker/objects";
import { asNumber } from "../../../worker/streams";
import { asText } from "../../../worker/strings";
import { multiply, type PageView, rounded } from "../page-drawing";

/** PDF/A wants every annotation to print. */
const PRINTS = 4;

/** Makes each copy of a mark lead to an address. */
export function linkMark(objects: Objects, page: Dict, view: PageView, layout: MarkLayout, address: string): void {
  const { width, height } = layout.bounds;
  const links = layout.centres.map(({ x, y }) => {
    const [a, b, c, d, e, f] = multiply([width, 0, 0, height, x - width / 2, y - height / 2], view.matrix);
    const [x2, y2] = [e + a + c, f + b + d];
    const corners = [Math.min(e, x2), Math.min(f, y2), Math.max(e, x2), Math.max(f, y2)];
    const link = {
      "/Type": "/Annot",
      "/Subtype": "/Link",
      "/Rect": corners.map((number) => asNumber(rounded(number))),
      "/Border": [0, 0, 0].map(asNumber),
      "/F": asNumber(PRINTS),
      "/A": { "/S": "/URI", "/URI": asText(new URL(address).href) },
    };
    return objects.add({ value: link });
  });
  page["/Annots"] = [...objects.list(page["/Annots"]), ...links];
}

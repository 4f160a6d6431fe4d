import render from "dom-serializer";
import { type ChildNode, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";
import { type Direction, directionOf, hasRightToLeft } from "../../core/text-direction";
import { declared } from "./css";

const BLOCK = /^(p|h[1-6]|div|blockquote|ul|ol|li|dl|dt|dd|table|td|th|caption|address|pre)$/;

const PARAGRAPH = /^(p|h[1-6]|div|li|dt|dd|td|address)$/;

/** What an element takes over from those around it. */
type Surroundings = { direction: Direction; isStated: boolean; isAligned: boolean };

function statedDirection({ dir = "", style }: Record<string, string>): Direction | undefined {
  const stated = (declared(style, "direction") ?? dir).toLowerCase();
  return stated === "ltr" || stated === "rtl" ? stated : undefined;
}

function markBlocks(nodes: ChildNode[], around: Surroundings): void {
  for (const element of nodes.filter(isTag)) {
    const { name, attribs } = element;
    const stated = statedDirection(attribs) ?? (around.isStated ? around.direction : undefined);
    const read = BLOCK.test(name) ? directionOf(textContent(element), around.direction) : undefined;
    const direction = stated ?? (name === "pre" ? "ltr" : (read ?? around.direction));
    const alignsText = name === "center" || (name !== "table" && "align" in attribs);
    const isAligned = around.isAligned || alignsText || declared(attribs.style, "text-align") !== undefined;
    if (BLOCK.test(name)) attribs.dir = direction;
    // LibreOffice keeps a paragraph of a web page at the left edge, whatever its direction.
    if (PARAGRAPH.test(name) && !isAligned) {
      const side = direction === "rtl" ? "right" : "left";
      if (name === "li") attribs.style = `text-align: ${side}; ${attribs.style ?? ""}`;
      else attribs.align = side;
    }
    markBlocks(element.children, { direction, isStated: stated !== undefined, isAligned });
  }
}

/** Gives each block the direction that the page states for it, or else the one in which its text reads. */
export function withDirections(body: string, bodyAttributes: Record<string, string>): string {
  if (!hasRightToLeft(body)) return body;
  const page = parseDocument(body, { decodeEntities: false });
  const stated = statedDirection(bodyAttributes);
  const direction = stated ?? directionOf(textContent(page)) ?? "ltr";
  markBlocks(page.children, { direction, isStated: stated !== undefined, isAligned: false });
  return render(page, { decodeEntities: false });
}

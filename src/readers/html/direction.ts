import render from "dom-serializer";
import { type ChildNode, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";
import { type Direction, directionOf, hasRightToLeft } from "../../core/text-direction";

const BLOCK = /^(p|h[1-6]|div|blockquote|ul|ol|li|dl|dt|dd|table|td|th|caption|address|pre)$/;

function markBlocks(nodes: ChildNode[], around: Direction): void {
  for (const element of nodes.filter(isTag)) {
    const { name, attribs } = element;
    if (/^(ltr|rtl)$/i.test(attribs.dir ?? "") || /direction\s*:/i.test(attribs.style ?? "")) continue;
    const direction = name === "pre" ? "ltr" : (directionOf(textContent(element), around) ?? around);
    if (BLOCK.test(name)) attribs.dir = direction;
    markBlocks(element.children, BLOCK.test(name) ? direction : around);
  }
}

/** Gives each block that states no direction the one in which its text reads. */
export function withDirections(body: string): string {
  if (!hasRightToLeft(body)) return body;
  const page = parseDocument(body, { decodeEntities: false });
  const direction = directionOf(textContent(page)) ?? "ltr";
  markBlocks(page.children, direction);
  return render(page, { decodeEntities: false });
}

import { type Direction, directionOf, hasRightToLeft } from "../../core/text-direction";
import { type ShownElement, textOf } from "./shown";

const BLOCK = /^(body|p|h[1-6]|div|blockquote|ul|ol|li|dl|dt|dd|table|td|th|caption|address|pre)$/;

const PARAGRAPH = /^(p|h[1-6]|div|li|dt|dd|td|address)$/;

/** What an element takes over from those around it. */
type Surroundings = { direction: Direction; isStated: boolean; alignment?: string };

function statedDirection({ attributes, style }: ShownElement): Direction | undefined {
  const stated = style.own.get("direction") ?? attributes.dir?.toLowerCase();
  return stated === "ltr" || stated === "rtl" ? stated : undefined;
}

function statedAlignment({ name, attributes, style }: ShownElement): string | undefined {
  // A table's align attribute places the table, and not its text.
  const attribute = name === "table" ? undefined : attributes.align?.toLowerCase();
  return style.own.get("text-align") ?? attribute ?? (name === "center" || name === "th" ? "center" : undefined);
}

function sideOf(alignment: string | undefined, direction: Direction): string {
  const side = /(left|right|center|justify)$/.exec(alignment ?? "")?.[0];
  return side ?? ((direction === "rtl") === (alignment === "end") ? "left" : "right");
}

function markBlocks(element: ShownElement, around: Surroundings): void {
  const { name, attributes, style } = element;
  const stated = statedDirection(element) ?? (around.isStated ? around.direction : undefined);
  const isRead = BLOCK.test(name) && name !== "body" && !stated;
  const read = isRead ? directionOf(textOf(element), around.direction) : undefined;
  const direction = stated ?? (name === "pre" ? "ltr" : (read ?? around.direction));
  const alignment = statedAlignment(element) ?? around.alignment;
  if (name === "body" ? stated : BLOCK.test(name)) attributes.dir = direction;
  // LibreOffice keeps a paragraph of a web page at the left edge, whatever its direction.
  if (PARAGRAPH.test(name)) {
    const side = sideOf(alignment, direction);
    const alignsText = { property: "text-align", value: side, important: false };
    if (name === "li") element.style = { ...style, inline: [...style.inline, alignsText] };
    else attributes.align = side;
  }
  for (const child of element.children) {
    if (typeof child !== "string") markBlocks(child, { direction, isStated: stated !== undefined, alignment });
  }
}

/** Gives each block the direction that the page states for it, or else the one in which its text reads. */
export function markDirections(root: ShownElement): void {
  const text = textOf(root);
  if (hasRightToLeft(text)) markBlocks(root, { direction: directionOf(text) ?? "ltr", isStated: false });
}

import { type AnyNode, type Document, Element, isTag, Text } from "domhandler";
import { removeElement, replaceElement, textContent } from "domutils";
import { decodeHTML, escapeUTF8 } from "entities";
import type { ReadRequest } from "../job";
import { cascade, elementsOf, inheritedValue, localName, type Styles } from "./styles";

// librsvg skips HTML in a foreignObject, and Inkscape's flowRoot. Their words are redrawn as plain SVG text.

/** Where text goes. `across` and `down` are 0 at the box's start, 0.5 in its middle and 1 at its end. */
type TextBox = { x: number; y: number; width: number; height: number; across: number; down: number; wraps: boolean };

/** `holder` is the element that gives the paragraph its style. */
type Paragraph = { text: string; holder: Element };

const BREAKS_LINE = /^(?:br|p|div|li|tr|h[1-6]|flowPara|flowDiv)$/;
const NOT_SHOWN = /^(?:style|script|title|flowRegion)$/;
const BOLD = /^(?:b|strong|th|h[1-6])$/;
const DEFAULT_FONT_SIZE = 16;
const LINE_HEIGHT = 1.25;
/** No font is measured, so lines are broken by the width of an average letter, in font sizes. */
const LETTER_WIDTH = 0.5;

/** 0 for a length that is missing or relative. */
function pixelsOf(length: string | undefined): number {
  const [, number, unit] = /^\s*(-?[\d.]+)(px|pt)?\s*$/.exec(length ?? "") ?? [];
  return (Number(number) || 0) * (unit === "pt" ? 4 / 3 : 1);
}

function alignmentOf(keyword = ""): number {
  if (/center|middle/.test(keyword)) return 0.5;
  return /end|right/.test(keyword) ? 1 : 0;
}

function paragraphsOf(container: Element, styles: Styles): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph | undefined;
  const visit = (node: AnyNode, holder: Element): void => {
    if (!isTag(node)) {
      const text = decodeHTML(textContent(node));
      if (current) current.text += text;
      else if (text.trim()) {
        current = { text, holder };
        paragraphs.push(current);
      }
      return;
    }
    const name = localName(node);
    const isHidden = styles.get(node)?.get("display")?.value === "none";
    if (NOT_SHOWN.test(name) || isHidden || inheritedValue(styles, node, "visibility") === "hidden") return;
    if (BREAKS_LINE.test(name)) current = undefined;
    if (name === "td" && current) current.text += " ";
    for (const child of node.children) visit(child, node);
    if (BREAKS_LINE.test(name)) current = undefined;
  };
  visit(container, container);
  return paragraphs;
}

function wrap(text: string, maxLetters: number): string[] {
  const lines: string[] = [];
  for (const word of text.trim().split(/[ \t\r\n]+/)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= maxLetters) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

function boxOf({ attribs }: Element): Pick<TextBox, "x" | "y" | "width" | "height"> {
  const { x, y, width, height } = attribs;
  return { x: pixelsOf(x), y: pixelsOf(y), width: pixelsOf(width), height: pixelsOf(height) };
}

function htmlBox(foreignObject: Element, holder: Element, styles: Styles): TextBox {
  const box = boxOf(foreignObject);
  const outer = foreignObject.children.find(isTag);
  const outerStyle = (property: string): string | undefined => outer && styles.get(outer)?.get(property)?.value;
  const isFlex = outerStyle("display")?.includes("flex");
  const wraps = inheritedValue(styles, holder, "white-space") !== "nowrap";
  const across = alignmentOf(isFlex ? outerStyle("justify-content") : inheritedValue(styles, holder, "text-align"));
  // draw.io lets the foreignObject cover the page, and places a flex box in it by margin and padding.
  const x = box.x + pixelsOf(outerStyle("margin-left"));
  const y = box.y + pixelsOf(outerStyle("padding-top"));
  const width = pixelsOf(outerStyle("width")) || box.width;
  const height = pixelsOf(outerStyle("height")) || box.height;
  // Mermaid makes the foreignObject just as large as its label, which is a table cell.
  if (outerStyle("display")?.startsWith("table")) return { ...box, across: 0.5, down: 0.5, wraps };
  return { x, y, width, height, across, down: isFlex ? alignmentOf(outerStyle("align-items")) : 0, wraps };
}

function flowBox(flowRoot: Element, holder: Element, styles: Styles): TextBox | undefined {
  const region = elementsOf(flowRoot).find((element) => localName(element) === "rect");
  const across = alignmentOf(inheritedValue(styles, holder, "text-align"));
  return region && { ...boxOf(region), across, down: 0, wraps: true };
}

function drawnText(container: Element, paragraphs: readonly Paragraph[], box: TextBox, styles: Styles): Element {
  const isHtml = localName(container) === "foreignObject";
  const lines = paragraphs.flatMap(({ text, holder }) => {
    const styleOf = (property: string): string | undefined => inheritedValue(styles, holder, property);
    const [, shorthandSize, shorthandFamily] = /([\d.]+p[xt])\S*\s+(.+)/.exec(styleOf("font") ?? "") ?? [];
    const size = pixelsOf(styleOf("font-size") ?? shorthandSize) || DEFAULT_FONT_SIZE;
    const style = [
      `font-size:${size}px`,
      `font-family:${styleOf("font-family") ?? shorthandFamily ?? "sans-serif"}`,
      `font-weight:${BOLD.test(localName(holder)) ? "bold" : (styleOf("font-weight") ?? "normal")}`,
      `font-style:${styleOf("font-style") ?? "normal"}`,
      `fill:${styleOf(isHtml ? "color" : "fill") ?? "black"}`,
      `text-anchor:${["start", "middle", "end"][box.across * 2]}`,
      "stroke:none",
    ].join(";");
    const maxLetters = box.wraps && box.width > 1 ? box.width / (size * LETTER_WIDTH) : Number.POSITIVE_INFINITY;
    return wrap(text, maxLetters).map((line) => ({ line, size, style }));
  });
  const height = lines.reduce((sum, { size }) => sum + size * LINE_HEIGHT, 0);
  let top = box.y + (box.height - height) * box.down;
  const texts = lines.map(({ line, size, style }) => {
    const place = { x: `${box.x + box.width * box.across}`, y: `${top + size * 0.95}` };
    top += size * LINE_HEIGHT;
    return new Element("text", { ...place, style: escapeUTF8(style) }, [new Text(escapeUTF8(line))]);
  });
  const { transform, opacity, display } = container.attribs;
  const kept = Object.entries({ transform, opacity, display }).filter(([, value]) => value !== undefined);
  return new Element("g", Object.fromEntries(kept) as Record<string, string>, texts);
}

/** Whether the author's program drew the same thing for renderers without HTML. draw.io cuts long labels short in it. */
function hasWholeFallback(element: Element): boolean {
  const { parent } = element;
  if (!parent || !isTag(parent) || localName(parent) !== "switch") return false;
  const fallback = parent.children.filter(isTag).find((sibling) => localName(sibling) !== "foreignObject");
  return fallback !== undefined && !textContent(fallback).trim().endsWith("...");
}

/** draw.io ends a drawing with a notice for renderers without HTML, which says that its text cannot be shown. */
function isDrawioNotice(element: Element): boolean {
  return localName(element) === "a" && /svg-export-text-problems/.test(element.attribs["xlink:href"] ?? "");
}

export function redrawSkippedText(document: Document, warn: ReadRequest["warn"]): void {
  const styles = cascade(document);
  const redrawn = new Set<string>();
  const lost = new Set<string>();
  for (const element of elementsOf(document)) {
    const name = localName(element);
    if (isDrawioNotice(element)) removeElement(element);
    if (name === "textPath" && textContent(element).trim()) lost.add("text along a curve (textPath)");
    if (name !== "foreignObject" && name !== "flowRoot") continue;
    if (hasWholeFallback(element)) {
      removeElement(element);
      continue;
    }
    const hasPicture = elementsOf(element).some((inner) => /^(?:img|svg|canvas|video)$/.test(localName(inner)));
    if (hasPicture) lost.add("pictures inside HTML (foreignObject)");
    const paragraphs = paragraphsOf(element, styles);
    const holder = paragraphs[0]?.holder;
    if (!holder) continue;
    const box = name === "flowRoot" ? flowBox(element, holder, styles) : htmlBox(element, holder, styles);
    if (box) {
      replaceElement(element, drawnText(element, paragraphs, box, styles));
      redrawn.add(name === "flowRoot" ? "flowed text (flowRoot)" : "HTML text (foreignObject)");
    } else lost.add("text flowed into a shape (flowRoot)");
  }
  if (redrawn.size > 0) {
    const kinds = [...redrawn].join(" and ");
    warn("layout_approximate", `The SVG's ${kinds} was drawn as plain text. Its line breaks and styles may differ.`);
  }
  if (lost.size > 0) warn("content_missing", `The SVG has ${[...lost].join(" and ")}, which cannot be drawn.`);
}

import render from "dom-serializer";
import { type ChildNode, Element, isTag, isText, Text } from "domhandler";
import { findAll, findOne, textContent } from "domutils";
import { MB } from "../../core/units";
import type { WarningCode } from "../../core/warnings";
import { cascadeOf, INITIAL_STYLE, type Style } from "./cascade";
import { hidesContent, hidesText, isInvisible, isUndisplayed } from "./hiding";
import { linkOpener, type OpenLink } from "./linked-files";
import { parseHtml } from "./parse";
import { readStyleSheets, type StyleSheets } from "./style-sheets";

export type Attributes = Record<string, string>;

export type ShownElement = { name: string; attributes: Attributes; style: Style; children: ShownNode[] };

export type ShownNode = ShownElement | string;

/** What a browser would print. Form fields have become their values, and inline drawings have become pictures. */
export type ShownPage = { root: ShownElement; title: string; metadata: Attributes[]; sheets: StyleSheets };

type StyleOf = (element: Element, around: Style) => Style;

const NEVER_SHOWN = /^(head|title|meta|link|style|script|template|noembed|noframes|datalist|annotation(-xml)?|xml)$/;
/** What these hold is for browsers that do not know them. */
const REPLACED = /^(iframe|video|audio|progress|meter)$/;
const KEEPS_PLACE = /^(td|th|html|body)$/;

export function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => (sign === "&" ? "&amp;" : `&#${sign.charCodeAt(0)};`));
}

function chosenOptions(select: Element): string {
  const options = findAll(({ name }) => name === "option", select.children);
  const selected = options.filter(({ attribs }) => "selected" in attribs);
  const first = options.find(({ attribs }) => !("disabled" in attribs));
  const chosen = "multiple" in select.attribs ? selected : [selected.at(-1) ?? first];
  return chosen.map((option) => (option ? option.attribs.label || textContent(option).trim() : "")).join(", ");
}

function inputText({ attribs }: Element): string {
  const type = attribs.type?.toLowerCase() ?? "";
  if (type === "checkbox" || type === "radio") return "checked" in attribs ? "☑" : "☐";
  if (type === "image") return attribs.alt ?? "";
  return /^(hidden|password|file|range|color)$/.test(type) ? "" : (attribs.value ?? "");
}

function typedLines(textarea: Element, style: Style): ShownNode[] {
  const lineBreak = { name: "br", attributes: {}, style: { ...style, inline: [] }, children: [] };
  return textContent(textarea)
    .split("\n")
    .flatMap((line, index) => (index === 0 ? [line] : [lineBreak, line]));
}

/** A copy of a drawing without the parts that the page's style sheets hide. */
function shownDrawing(element: Element, style: Style, styleOf: StyleOf): Element {
  const children = element.children.flatMap((child): ChildNode[] => {
    if (isText(child)) return isInvisible(style) ? [] : [new Text(child.data)];
    if (!isTag(child)) return [];
    const inner = styleOf(child, style);
    return isUndisplayed(child.name, inner) ? [] : [shownDrawing(child, inner, styleOf)];
  });
  return new Element(element.name, { ...element.attribs }, children);
}

function drawingAsPicture(svg: Element, style: Style, styleOf: StyleOf): ShownElement {
  const drawing = shownDrawing(svg, style, styleOf);
  drawing.attribs.xmlns = "http://www.w3.org/2000/svg";
  const src = `data:image/svg+xml;base64,${Buffer.from(render(drawing, { xmlMode: true })).toString("base64")}`;
  return { name: "img", attributes: { src }, style, children: [] };
}

function shownChildren(element: Element, style: Style, styleOf: StyleOf): ShownNode[] {
  const { name, attribs, children } = element;
  if (REPLACED.test(name)) return [];
  const isTextHidden = hidesText(style);
  if (name === "input") return isTextHidden ? [] : [inputText(element)];
  if (name === "select") return isTextHidden ? [] : [chosenOptions(element)];
  if (name === "textarea") return isTextHidden ? [] : typedLines(element, style);
  const isFolded = name === "details" && !("open" in attribs);
  const unfolded = isFolded
    ? children.filter((child) => isTag(child) && child.name === "summary").slice(0, 1)
    : children;
  return unfolded.flatMap((child): ShownNode | ShownNode[] => {
    if (isTag(child)) return shownElement(child, style, styleOf) ?? [];
    if (!isText(child)) return [];
    // Hidden text still keeps its neighbours apart.
    return isTextHidden ? " " : child.data;
  });
}

function shownElement(element: Element, around: Style, styleOf: StyleOf): ShownElement | undefined {
  const { name, attribs } = element;
  if (NEVER_SHOWN.test(name)) return undefined;
  const style = styleOf(element, around);
  if (isUndisplayed(name, style)) return undefined;
  const isContentHidden = hidesContent(name, style);
  if (name === "svg") {
    // A drawing that is kept from screen readers is an icon, which has no size without the page's layout.
    const isLeftOut = isContentHidden || isInvisible(style) || attribs["aria-hidden"] === "true";
    return isLeftOut ? undefined : drawingAsPicture(element, style, styleOf);
  }
  const children = isContentHidden ? [] : shownChildren(element, style, styleOf);
  const isUnseen = isContentHidden || (isInvisible(style) && children.every((child) => typeof child === "string"));
  if (isUnseen && !KEEPS_PLACE.test(name)) return undefined;
  return { name, attributes: attribs, style, children };
}

export function shownPage(html: string, open: OpenLink = linkOpener()): ShownPage {
  const page = parseHtml(html);
  const sheets = readStyleSheets(page, open);
  const styleOf = cascadeOf(sheets.rules, page["x-mode"] === "quirks");
  const top = page.children.find(isTag);
  const root = top && shownElement(top, INITIAL_STYLE, styleOf);
  const title = findOne(({ name, namespace }) => name === "title" && !namespace?.endsWith("svg"), page.children);
  return {
    root: root ?? { name: "html", attributes: {}, style: INITIAL_STYLE, children: [] },
    title: title ? textContent(title) : "",
    metadata: findAll(({ name }) => name === "meta", page.children).map(({ attribs }) => attribs),
    sheets,
  };
}

export function textOf(node: ShownNode): string {
  return typeof node === "string" ? node : node.children.map(textOf).join("");
}

/** Enough for the style sheets and the first text of nearly any page. */
const OPENING_LENGTH = 200_000;

export function showsText(html: string): boolean {
  const shows = (part: string): boolean => /\S/.test(textOf(shownPage(part).root));
  return (html.length > OPENING_LENGTH && shows(html.slice(0, OPENING_LENGTH))) || shows(html);
}

/** A page with none of these hides nothing and has no form fields. */
const SIGNS_OF_HIDING = [
  /stylesheet|<(details|dialog|input|select|textarea|datalist|video|audio|iframe)\b/i,
  /\b(hidden|popover|transparent)\b|@import|var\(|(rgb|hsl)a\(|\/\s*0\s*\)|#([\da-f]{3}0|[\da-f]{6}00)\b/i,
  /\b(visibility|opacity|overflow(-[xy])?|clip(-path)?|position|transform|scale|text-indent)\s*:/i,
  /display\s*:\s*none|margin[^;{}<>]{0,60}\d{3}|font(-size)?\s*:[^;{}<>]{0,30}\b(0|1px)\b/i,
];

/** The tree of a dense table takes about 100 times the size of its markup in memory. */
const MAX_TABLE_MARKUP_MB = 24;

/** The tags, cell spans and text of what a page shows, for reading its tables. */
export function withoutHiddenParts(
  html: string,
  warn: (code: WarningCode, message: string) => void,
  open?: OpenLink,
): string {
  if (!SIGNS_OF_HIDING.some((sign) => sign.test(html))) return html;
  if (html.length > MAX_TABLE_MARKUP_MB * MB) {
    const message = `The page exceeds ${MAX_TABLE_MARKUP_MB} MB, so its styles were not read. Any text that it hides is shown.`;
    warn("layout_approximate", message);
    return html;
  }
  function write(node: ShownNode): string {
    if (typeof node === "string") return escaped(node);
    const { name, attributes, children } = node;
    if (name === "br" || name === "img" || name === "hr") return `<${name}>`;
    // The content of these would be read back as raw text.
    const tag = /^(textarea|xmp|plaintext|select|input|noscript)$/.test(name) ? "span" : name;
    const spans = ["colspan", "rowspan"].map((key) => (attributes[key] ? ` ${key}="${escaped(attributes[key])}"` : ""));
    return `<${tag}${spans.join("")}>${children.map(write).join("")}</${tag}>`;
  }
  return write(shownPage(html, open).root);
}

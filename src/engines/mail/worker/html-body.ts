import { type ChildNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";
import { ConvertdError } from "../../../core/errors";
import { adaptedStyleAttribute, isWiderThanPage, PAGE_WIDTH, pixelsOf, type Resolve, scopedStyleSheet } from "./css";

// A body is written anew from known tags and attributes, so that it can neither run, fetch, nor close what is around it.

type Draft = { scope: string; resolve: Resolve; css: string[]; bodyAttributes: Record<string, string> };

const words = (list: string): Set<string> => new Set(list.split(" "));

const KEPT_TAGS = words(
  "a abbr address aside b bdi bdo big blockquote br button caption center cite code col colgroup dd del dfn div dl dt " +
    "em figcaption figure font footer h1 h2 h3 h4 h5 h6 header hr i img ins kbd label li main mark nav ol p pre q rp " +
    "rt ruby s samp section small span strike strong sub sup table tbody td tfoot th thead time tr tt u ul var wbr",
);
const OTHER_BLOCKS = words("article details fieldset form legend summary textarea");
const WITHOUT_END_TAG = words("br col hr img wbr");
const UNSHOWN = words("script template title xml iframe noembed noframes datalist select");
const KEPT_ATTRIBUTES = words(
  "align alt bgcolor border bordercolor cellpadding cellspacing class clear color colspan dir face height hidden " +
    "hspace id lang name nowrap rowspan rules size span start type valign value vspace width",
);
const PORTABLE_LINK = /^\s*(#|(https?|ftp|mailto|tel):)/i;

/** Some programs never close their tags, so that each line of a mail lies one level deeper. */
const MAX_DEPTH = 2000;
const LONG_WORD = /[!-~]{40,}/g;
const LONGEST_UNBROKEN_LINE = 60;
const ESTIMATED_PIXELS = { letter: 8, cellPadding: 10 };

/** A table's column is never narrower than its longest word, so a long address gets places at which it may break. */
function breakableText(text: string): string {
  return text
    .replace(LONG_WORD, (word) => word.replace(/.{10}(?=.)/g, "$&\0"))
    .split("\0")
    .map((piece) => Bun.escapeHTML(piece))
    .join("<wbr>");
}

function childElements(parent: Element, ...names: string[]): Element[] {
  return parent.children.filter(isTag).filter(({ name }) => names.includes(name));
}

/** How far a table of many columns must shrink to fit the page with no word broken. Tables for layout have few. */
function zoomOf(table: Element): number {
  const groups = [table, ...childElements(table, "thead", "tbody", "tfoot")];
  const rows = groups.flatMap((group) => childElements(group, "tr")).map((row) => childElements(row, "td", "th"));
  const columns: number[] = [];
  for (const cells of rows.filter(({ length }) => length > 4)) {
    for (const [position, cell] of cells.entries()) {
      const cellWords = textContent(cell).match(/[!-\u2000]{1,40}/g) ?? [];
      columns[position] = cellWords.reduce((longest, word) => Math.max(longest, word.length), columns[position] ?? 0);
    }
  }
  const { letter, cellPadding } = ESTIMATED_PIXELS;
  const width = columns.reduce((sum, letters) => sum + letters * letter + cellPadding, 0);
  return Math.min(1, PAGE_WIDTH / width);
}

function widthOf({ attribs }: Element): number {
  return pixelsOf(/(?:^|;)\s*width\s*:([^;!]*)/i.exec(attribs.style ?? "")?.[1] ?? attribs.width);
}

/** A table of a fixed width does not give way when the table around it is narrowed to the page. */
function mustGiveWay(table: Element): boolean {
  if (widthOf(table) < PAGE_WIDTH / 4) return false;
  for (let outer: ParentNode | null = table; outer; outer = outer.parent) {
    if (isTag(outer) && widthOf(outer) > PAGE_WIDTH) return true;
  }
  return false;
}

function styleOf(element: Element, { resolve }: Draft): string {
  const { style = "", background, nowrap } = element.attribs;
  const declarations = [adaptedStyleAttribute(style, resolve)];
  const picture = background && resolve(background);
  if (picture) declarations.unshift(`background-image:url(${JSON.stringify(picture)})`);
  const isUnbroken = nowrap !== undefined || /nowrap/i.test(style);
  if (isUnbroken && textContent(element).length > LONGEST_UNBROKEN_LINE) declarations.push("white-space:normal");
  if (element.name === "img" && widthOf(element) > PAGE_WIDTH) declarations.push("height:auto");
  if (element.name === "table" && mustGiveWay(element)) declarations.push(`width:100%;max-width:${widthOf(element)}px`);
  const zoom = element.name === "table" ? zoomOf(element) : 1;
  if (zoom < 1) declarations.push(`zoom:${zoom.toFixed(2)}`);
  return declarations.filter(Boolean).join(";");
}

function attributesOf(element: Element, draft: Draft): Record<string, string> {
  const { name, attribs } = element;
  const kept = Object.fromEntries(Object.entries(attribs).filter(([key]) => KEPT_ATTRIBUTES.has(key)));
  if (name === "a" && attribs.href && PORTABLE_LINK.test(attribs.href)) kept.href = attribs.href;
  if (name === "table" && isWiderThanPage(attribs.width)) kept.width = "100%";
  const style = styleOf(element, draft);
  return style ? { ...kept, style } : kept;
}

function startTag(name: string, attributes: Record<string, string>): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${Bun.escapeHTML(value)}"`);
  return `<${name}${written.join("")}>`;
}

/** A picture that the mail does not hold leaves its description, which stays hidden if the picture was. */
function pictureHtml(element: Element, draft: Draft): string {
  const { src = "", alt = "" } = element.attribs;
  const address = src && draft.resolve(src);
  const attributes = attributesOf(element, draft);
  if (address) return startTag("img", { ...attributes, src: address });
  return alt ? `${startTag("span", attributes)}${Bun.escapeHTML(alt)}</span>` : "";
}

function takeBodyAttributes(element: Element, draft: Draft): void {
  const { bgcolor, text } = element.attribs;
  const { style, ...others } = attributesOf(element, draft);
  const colours = adaptedStyleAttribute(
    [bgcolor && `background-color:${bgcolor}`, text && `color:${text}`].filter(Boolean).join(";"),
    draft.resolve,
  );
  draft.bodyAttributes = { ...draft.bodyAttributes, ...others, style: [colours, style].filter(Boolean).join(";") };
}

function nodeHtml(node: ChildNode, draft: Draft): string {
  if (isText(node)) return breakableText(node.data);
  if (!isTag(node)) return "";
  const { name, attribs } = node;
  if (name === "img") return pictureHtml(node, draft);
  if (name === "style") {
    const css = textContent(node);
    const forMedia = attribs.media ? `@media ${attribs.media} {${css}}` : css;
    draft.css.push(scopedStyleSheet(forMedia, draft.scope, draft.resolve));
    return "";
  }
  if (name === "html" || name === "body") takeBodyAttributes(node, draft);
  // Resolving an address counts it among those that were left out.
  const linked =
    name === "link" && /stylesheet/i.test(attribs.rel ?? "") ? attribs.href : (attribs.src ?? attribs.data);
  if (linked) draft.resolve(linked);
  if (UNSHOWN.has(name)) return "";

  const content = node.children.map((child) => nodeHtml(child, draft)).join("");
  const tag = OTHER_BLOCKS.has(name) ? "div" : name;
  if (!KEPT_TAGS.has(tag)) return content;
  return `${startTag(tag, attributesOf(node, draft))}${content}${WITHOUT_END_TAG.has(tag) ? "" : `</${tag}>`}`;
}

/** Everything else walks the elements by recursion, so this must not. */
function requireShallow(nodes: ChildNode[]): void {
  let level = nodes;
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) {
      throw new ConvertdError("limit_exceeded", `The mail's HTML is nested more than ${MAX_DEPTH} elements deep.`);
    }
    level = level.filter(isTag).flatMap(({ children }) => children);
  }
}

/**
 * An HTML body as one element with this `id`, and the style sheet that goes with it.
 * That element is an article, and the body itself has none left whose end tag could close it.
 */
export function htmlBody(html: string, id: string, resolve: Resolve): { markup: string; css: string } {
  const draft: Draft = { scope: `#${id}`, resolve, css: [], bodyAttributes: {} };
  const { children } = parseDocument(html.replaceAll("\0", ""));
  requireShallow(children);
  const content = children.map((node) => nodeHtml(node, draft)).join("");
  return {
    markup: `${startTag("article", { ...draft.bodyAttributes, id })}${content}</article>`,
    css: draft.css.join("\n"),
  };
}

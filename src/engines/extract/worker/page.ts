import { Element, Text } from "domhandler";
import { ConvertdError } from "../../../core/errors";
import { mathMlAsText } from "../../../readers/equations";
import type { OpenLink } from "../../../readers/html/linked-files";
import { type ShownElement, type ShownNode, shownPage } from "../../../readers/html/shown";
import {
  type Block,
  type Cell,
  type Inline,
  inScript,
  isBlank,
  type Look,
  type Picture,
  tableOf,
  textRun,
  type Warn,
} from "./content";
import { warnOfLosses } from "./losses";
import { paragraphsOf, requireFewCells } from "./plain";

// The library reads no HTML, and only our own reader knows what a page's style sheets hide.

/** What the elements around a node say about it. */
type Around = { look: Look; address?: string; script?: "raised" | "lowered"; keepsLines?: boolean };

/** The blocks that are done, and the line that is still being written. */
type Flow = { blocks: Block[]; line: Inline[]; page: { open: OpenLink; equations: number; frames: number } };

const words = (list: string): Set<string> => new Set(list.split(" "));

const BLOCKS = words(
  "address article aside body caption center dd details dialog div dl dt fieldset figcaption figure footer form header hgroup legend li main nav p section summary td th tr",
);
const LOOKS: [keyof Look, Set<string>][] = [
  ["bold", words("b strong dt")],
  ["italic", words("i em cite dfn")],
  ["strike", words("s strike del")],
  ["code", words("code kbd samp tt")],
];
const PICTURE_STARTS = {
  png: /^\x89PNG/,
  jpg: /^\xff\xd8/,
  gif: /^GIF8/,
  webp: /^RIFF/,
  bmp: /^BM/,
  avif: /^.{4}ftypavi/s,
  svg: /<svg\b/,
};
const MAX_SPAN = 1000;

const elementsIn = ({ children }: ShownElement): ShownElement[] =>
  children.filter((child) => typeof child !== "string");

function holds(element: ShownElement, names: RegExp): boolean {
  return elementsIn(element).some((child) => names.test(child.name) || holds(child, names));
}

function endLine(flow: Flow): void {
  const paragraph: Block = { kind: "paragraph", content: flow.line };
  if (!isBlank(paragraph)) flow.blocks.push(paragraph);
  flow.line = [];
}

function addInline({ line }: Flow, inline: Inline, { address }: Around): void {
  const last = line.at(-1);
  if (address === undefined) line.push(inline);
  else if (last?.kind === "link" && last.address === address) last.content.push(inline);
  else line.push({ kind: "link", address, content: [inline] });
}

function addText(flow: Flow, written: string, around: Around): void {
  let text = written.replace(around.keepsLines ? /[ \t]+/g : /[ \t\r\n\f]+/g, " ");
  const last = flow.line.at(-1);
  const before = last?.kind === "link" ? last.content.at(-1) : last;
  if (!before || (before.kind === "text" && /[ \n]$/.test(before.text))) text = text.replace(/^ /, "");
  if (text) addInline(flow, textRun(around.script ? inScript(text, around.script) : text, around.look), around);
}

function pictureOf({ attributes: { src = "", alt = "" } }: ShownElement, open: OpenLink): Picture {
  const bytes = open(src)?.bytes;
  if (!bytes) return { kind: "picture", alt, address: src || undefined };
  const start = bytes.toString("latin1", 0, 1024);
  const extension = Object.entries(PICTURE_STARTS).find(([, pattern]) => pattern.test(start))?.[0];
  return { kind: "picture", alt, ...(extension && { bytes, extension }) };
}

function blocksIn(nodes: ShownNode[], around: Around, { page }: Pick<Flow, "page">): Block[] {
  const flow: Flow = { blocks: [], line: [], page };
  for (const node of nodes) addNode(flow, node, around);
  endLine(flow);
  return flow.blocks;
}

function rowsOf(table: ShownElement): ShownElement[] {
  return elementsIn(table).flatMap((child) =>
    child.name === "tr" ? [child] : /^t(head|body|foot)$/.test(child.name) ? rowsOf(child) : [],
  );
}

/** Mails are laid out with tables, which hold no data. */
function isLayout(table: ShownElement): boolean {
  if (/^(presentation|none)$/.test(table.attributes.role ?? "")) return true;
  const rows = rowsOf(table).map(elementsIn);
  if (rows.some((cells) => cells.some(({ name }) => name === "th"))) return false;
  if (rows.length < 2 && holds(table, /^(p|div|img|br)$/)) return true;
  return rows.every((cells) => cells.length < 2) || holds(table, /^(table|h[1-6])$/);
}

/** A merged cell has its content in its first place, and leaves the others empty. */
function gridOf(table: ShownElement, around: Around, flow: Flow): Cell[][] {
  const rows = rowsOf(table);
  const grid: Cell[][] = rows.map(() => []);
  let cells = 0;
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const { attributes, children } of elementsIn(row)) {
      while (grid[top]?.[left]) left++;
      const [width = 1, height = 1] = [attributes.colspan, attributes.rowspan].map((span) =>
        Math.min(MAX_SPAN, Math.max(1, Number.parseInt(span ?? "", 10) || 1)),
      );
      const covered = grid.slice(top, top + height);
      cells += width * covered.length;
      requireFewCells(cells);
      for (const [down, slots] of covered.entries()) {
        for (let across = 0; across < width; across++) {
          slots[left + across] = down + across === 0 ? blocksIn(children, around, flow) : [];
        }
      }
    }
  }
  return grid.map((row) => Array.from(row, (cell) => cell ?? []));
}

function listOf(list: ShownElement, around: Around, flow: Flow): Block {
  const items: { blocks: Block[] }[] = [];
  for (const child of list.children) {
    const blocks = blocksIn([child], around, flow);
    const last = items.at(-1);
    // Editors put a list inside a list with no item around it.
    if (last && (typeof child === "string" || child.name !== "li")) last.blocks = last.blocks.concat(blocks);
    else if (blocks.length > 0) items.push({ blocks });
  }
  const start = Number.parseInt(list.attributes.start ?? "", 10);
  return { kind: "list", start: list.name === "ol" ? (Number.isNaN(start) ? 1 : start) : undefined, items };
}

function preformattedText(node: ShownNode): string {
  if (typeof node === "string") return node;
  return node.name === "br" ? "\n" : node.children.map(preformattedText).join("");
}

function preformatted(element: ShownElement): Block[] {
  const text = preformattedText(element);
  // The mail engine sets a plain message in this way, and that is no code.
  if (element.attributes.class === "mail-text") return paragraphsOf(text);
  const classes = [element, ...elementsIn(element)].map(({ attributes }) => attributes.class).join(" ");
  return [{ kind: "code", text, language: /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] }];
}

/** Undefined for an element that only holds text or other blocks. */
function structureOf(element: ShownElement, around: Around, flow: Flow): Block[] | undefined {
  const { name, children } = element;
  if (/^h[1-6]$/.test(name)) {
    const [first, ...rest] = blocksIn(children, around, flow);
    if (first?.kind !== "paragraph") return first ? [first, ...rest] : [];
    return [{ kind: "heading", level: Number(name[1]), content: first.content }, ...rest];
  }
  if (name === "hr") return [{ kind: "rule" }];
  if (name === "ul" || name === "ol") return [listOf(element, around, flow)];
  if (name === "pre" || name === "xmp") return preformatted(element);
  if (name === "blockquote") return [{ kind: "quote", blocks: blocksIn(children, around, flow) }];
  if (name !== "table") return undefined;
  if (isLayout(element)) return blocksIn(children, around, flow);
  const captions = elementsIn(element).filter((child) => child.name === "caption");
  return [...blocksIn(captions, around, flow), ...tableOf(gridOf(element, around, flow))];
}

function inside({ name, attributes, style }: ShownElement, around: Around): Around {
  const look = { ...around.look };
  for (const [key, names] of LOOKS) if (names.has(name)) look[key] = true;
  const weight = style.own.get("font-weight");
  if (weight) look.bold = /^(bold|[6-9]00)/.test(weight);
  if (style.own.get("font-style") === "italic") look.italic = true;
  if (style.own.get("text-decoration")?.includes("line-through")) look.strike = true;
  const spacing = style.own.get("white-space");
  return {
    look,
    address: name === "a" && /^[^#]/.test(attributes.href ?? "") ? attributes.href : around.address,
    script: name === "sup" ? "raised" : name === "sub" ? "lowered" : around.script,
    keepsLines: spacing ? spacing.startsWith("pre") : around.keepsLines,
  };
}

/** MathML as the elements that the reader of equations takes. */
function asXml({ name, children }: ShownElement): Element {
  return new Element(
    name,
    {},
    children.map((child) => (typeof child === "string" ? new Text(child) : asXml(child))),
  );
}

/** A picture of one pixel only tells a server that the page was opened, or keeps two things apart. */
function isSpeck({ attributes }: ShownElement): boolean {
  return [attributes.width, attributes.height].some((side) => /^[01](px)?$/.test(side ?? ""));
}

function addNode(flow: Flow, node: ShownNode, around: Around): void {
  if (typeof node === "string") addText(flow, node, around);
  else if (node.name === "br") flow.line.push(textRun("\n"));
  else if (node.name === "math") {
    flow.page.equations++;
    addText(flow, mathMlAsText(asXml(node)), around);
  } else if (node.name !== "img") addContainer(flow, node, inside(node, around));
  else if (!isSpeck(node)) addInline(flow, pictureOf(node, flow.page.open), around);
}

function addContainer(flow: Flow, node: ShownElement, around: Around): void {
  const { name, style } = node;
  if (/^(iframe|frame|embed|video|audio)$/.test(name)) flow.page.frames++;
  const structure = structureOf(node, around, flow);
  const display = style.own.get("display") ?? "";
  const isBlock = structure || BLOCKS.has(name) || /^(block|list-item|flex|grid)$/.test(display);
  if (isBlock) endLine(flow);
  for (const block of structure ?? []) flow.blocks.push(block);
  for (const child of structure ? [] : node.children) {
    addNode(flow, child, around);
    // The items of a flexible box stand apart, even with no space between them.
    if (/flex|grid/.test(display)) addText(flow, " ", around);
  }
  if (isBlock) endLine(flow);
}

export function readPage(html: string, open: OpenLink, warn: Warn): Block[] {
  const { root, sheets } = shownPage(html, open);
  const page = { open, equations: 0, frames: 0 };
  const blocks = blocksIn([root], { look: {} }, { page });
  if (blocks.length === 0) {
    throw new ConvertdError(
      "nothing_to_convert",
      "The page shows nothing. Scripts are not run, and linked files are not fetched.",
    );
  }
  const missing = sheets.missing + page.frames;
  if (missing > 0) warn("links_ignored", `Linked styles, frames and media are not fetched: ${missing} left out.`);
  warnOfLosses(page, warn);
  return blocks;
}

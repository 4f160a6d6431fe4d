import { ConvertdError } from "../../core/errors";
import type { WarningCode } from "../../core/warnings";
import { type Declaration, PAGE, pixels, withoutLinks } from "./css";
import { markDirections } from "./direction";
import { linkOpener, type OpenLink } from "./linked-files";
import { embeddedPicture, type PictureSettings } from "./picture";
import { type Attributes, escaped, type ShownElement, type ShownNode, type ShownPage, shownPage } from "./shown";

/** The page is written anew from known tags, so that LibreOffice cannot read it differently than we did. */
type Draft = {
  /** Markup, and the pictures that have yet to be read. */
  body: (string | ShownElement)[];
  bodyAttributes: Attributes;
  /** References to files that are left out. */
  links: number;
  hasContent: boolean;
};

const words = (list: string): Set<string> => new Set(list.split(" "));

const KEPT_TAGS = words(
  "a abbr address b big blockquote br caption center cite code col colgroup dd dfn div dl dt em font h1 h2 h3 h4 h5 h6 hr i kbd li ol p pre q s samp small span strike strong sub sup table tbody td tfoot th thead tr tt u ul var",
);
const BLOCKS = words(
  "article aside details dialog fieldset figcaption figure footer form header legend main nav section summary textarea",
);
const OLDER_TAGS = new Map(Object.entries({ xmp: "pre", plaintext: "pre", del: "strike", ins: "u" }));
const KEPT_ATTRIBUTES = words(
  "align alt bgcolor border bordercolor cellpadding cellspacing class color colspan dir face frame id lang name rowspan rules size span start text type valign value width",
);

/** Any other link runs a script or names a file, and LibreOffice would complete it with a path of the server. */
export const PORTABLE_LINK = /^\s*(#|(https?|ftp|mailto|tel):)/i;

const VOID_TAGS = words("br col hr");

/**
 * What is hidden has been left out already, and LibreOffice would hide more, since it knows few selectors.
 * It also makes a frame of a positioned or floated box, and a frame cuts off what passes the page's end.
 */
const WITHHELD_PROPERTIES = words("display visibility position float height white-space");

function startTag(name: string, attributes: Attributes): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  return `<${name}${written.join("")}>`;
}

function isPassedOn({ property, value }: Declaration): boolean {
  if (WITHHELD_PROPERTIES.has(property) || property.startsWith("--")) return false;
  if (property === "width") return (pixels(value) ?? 0) <= PAGE.width;
  if (property === "font-size") return (pixels(value) ?? Infinity) > 1;
  return property !== "text-indent" || Math.abs(pixels(value) ?? 0) < PAGE.width;
}

function writeDeclarations(declarations: Declaration[]): string {
  return declarations
    .filter(isPassedOn)
    .map(({ property, value }) => `${property}: ${value}`)
    .join("; ");
}

function keptAttributes(draft: Draft, { name, attributes, style }: ShownElement): Attributes {
  const kept = Object.fromEntries(Object.entries(attributes).filter(([key]) => KEPT_ATTRIBUTES.has(key)));
  if (attributes.background) draft.links++;
  if (name === "a" && PORTABLE_LINK.test(attributes.href ?? "")) kept.href = attributes.href ?? "";
  if ((pixels(style.own.get("width") ?? attributes.width) ?? 0) > PAGE.width) {
    if (name === "table") kept.width = "100%";
    else delete kept.width;
  }
  const css = writeDeclarations(style.inline);
  if (css) kept.style = withoutLinks(css, () => draft.links++);
  return kept;
}

function addNode(draft: Draft, node: ShownNode): void {
  if (typeof node === "string") {
    draft.body.push(escaped(node));
    draft.hasContent ||= /\S/.test(node);
    return;
  }
  if (node.name === "img") {
    draft.body.push(node);
    return;
  }
  const name = BLOCKS.has(node.name) ? "div" : (OLDER_TAGS.get(node.name) ?? node.name);
  const isKept = KEPT_TAGS.has(name);
  if (isKept) draft.body.push(startTag(name, keptAttributes(draft, node)));
  else if (name === "html" || name === "body") Object.assign(draft.bodyAttributes, keptAttributes(draft, node));
  else if (name === "iframe" || node.attributes.src || node.attributes.data) draft.links++;
  for (const child of node.children) addNode(draft, child);
  if (isKept && !VOID_TAGS.has(name)) draft.body.push(`</${name}>`);
}

function writeHead(draft: Draft, { title, metadata, sheets }: ShownPage): string {
  const properties = metadata
    .filter(({ name = "" }) => /^(author|description|keywords)$/i.test(name))
    .map(({ name = "", content = "" }) => startTag("meta", { name, content }));
  const rules = [...sheets.pageRules, ...sheets.rules].map(({ selector, declarations }) =>
    withoutLinks(`${selector} { ${writeDeclarations(declarations)} }`, () => draft.links++),
  );
  return [
    '<meta http-equiv="content-type" content="text/html; charset=utf-8">',
    `<title>${escaped(title)}</title>`,
    ...properties,
    `<style>@page { size: 21cm 29.7cm; margin: 2cm }\n${rules.join("\n")}</style>`,
  ].join("");
}

/** What a browser shows of any HTML, as a UTF-8 page for LibreOffice that refers to no other file. */
export async function printablePage(
  html: string,
  warn: (code: WarningCode, message: string) => void,
  pictures: PictureSettings,
  open: OpenLink = linkOpener(),
  allowBlank = false,
): Promise<string> {
  const page = shownPage(html, open);
  markDirections(page.root);
  const draft: Draft = { body: [], bodyAttributes: {}, links: page.sheets.missing, hasContent: false };
  addNode(draft, page.root);
  let unreadable = 0;

  async function writePicture(image: ShownElement): Promise<string> {
    const { src = "", alt = "" } = image.attributes;
    const file = open(src);
    if (!file) draft.links++;
    draft.hasContent ||= file !== undefined || alt !== "";
    const picture = file && (await embeddedPicture(image, file.bytes, pictures).catch(() => void unreadable++));
    return picture ? startTag("img", { ...picture, alt }) : escaped(alt);
  }

  for (const [position, part] of draft.body.entries()) {
    if (typeof part !== "string") draft.body[position] = await writePicture(part);
  }
  const body = draft.body.join("");
  if (!draft.hasContent && !allowBlank) {
    throw new ConvertdError(
      "nothing_to_convert",
      "The page shows nothing. Scripts are not run, and linked files are not fetched.",
    );
  }
  const head = writeHead(draft, page);
  if (draft.links > 0) {
    const advice = "Embed pictures and style sheets in the file, or send them as assets.";
    warn("links_ignored", `Linked pictures, styles and frames are not fetched: ${draft.links} left out. ${advice}`);
  }
  if (unreadable > 0) warn("images_dropped", `Pictures that are damaged or too large were left out: ${unreadable}.`);
  return `<!DOCTYPE html><html><head>${head}</head>${startTag("body", draft.bodyAttributes)}${body}</body></html>`;
}

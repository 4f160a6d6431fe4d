import { ConvertdError } from "../../core/errors";
import type { WarningCode } from "../../core/warnings";
import { declared, fittingPage, PAGE, pixels, printRules, withoutLinks } from "./css";
import { withDirections } from "./direction";
import { type Attributes, embeddedPicture, type PictureSettings } from "./picture";

type Element = HTMLRewriterTypes.Element;

/** The page is written anew from known tags, so that LibreOffice cannot read it differently than we did. */
type Draft = {
  body: (string | Attributes)[];
  bodyAttributes: Attributes;
  head: string;
  css: string;
  title: string;
  /** Where text goes, innermost last. */
  sinks: ("css" | "title" | "nowhere")[];
  tables: number;
  links: number;
  hasContent: boolean;
};

const words = (list: string): Set<string> => new Set(list.split(" "));

const KEPT_TAGS = words(
  "a abbr address b big blockquote br caption center cite code col colgroup dd dfn div dl dt em font h1 h2 h3 h4 h5 h6 hr i kbd li ol p pre q s samp small span strike strong sub sup table tbody td tfoot th thead tr tt u ul var",
);
const BLOCKS = words(
  "article aside details fieldset figcaption figure footer form header legend main nav section summary textarea",
);
const OLDER_TAGS = new Map(Object.entries({ xmp: "pre", del: "strike", ins: "u" }));
const UNPRINTED = words("script template iframe noembed noframes datalist svg");
const OPTIONAL_END = words("html head body p li dd dt td th tr thead tbody tfoot option colgroup");
const KEPT_ATTRIBUTES = words(
  "align alt bgcolor border bordercolor cellpadding cellspacing class color colspan dir face frame id lang name rowspan rules size span start style text type valign value width",
);

/** Any other link runs a script or names a file, and LibreOffice would complete it with a path of the server. */
export const PORTABLE_LINK = /^\s*(#|(https?|ftp|mailto|tel):)/i;

const escaped = (text: string): string => text.replace(/[<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** A column is never narrower than its longest word, which would push the next columns off the page. */
const breakable = (text: string): string =>
  text.replace(/[!-%'-:<-~]{65,}/g, (word) => word.replace(/.{16}(?=.)/g, "$&\u200b"));

function startTag(name: string, attributes: Attributes): string {
  return `<${name}${Object.entries(attributes)
    .map(([key, value]) => ` ${key}="${escaped(value)}"`)
    .join("")}>`;
}

function keptAttributes(draft: Draft, tag: string, all: Attributes): Attributes {
  const kept = Object.fromEntries(Object.entries(all).filter(([name]) => KEPT_ATTRIBUTES.has(name)));
  if (all.background) draft.links++;
  if (tag === "a" && PORTABLE_LINK.test(all.href ?? "")) kept.href = all.href ?? "";
  if ((pixels(declared(all.style, "width") ?? all.width) ?? 0) > PAGE.width) {
    if (tag === "table") kept.width = "100%";
    else delete kept.width;
  }
  if (all.style) {
    // An entity could spell a reference that only LibreOffice would see.
    const style = all.style.replace(/&(quot|apos|#3[49]|#x2[27]);/g, "'").replaceAll("&", " ");
    kept.style = fittingPage(withoutLinks(style, () => draft.links++));
  }
  return kept;
}

function divert(draft: Draft, element: Element, sink: Draft["sinks"][number]): void {
  if (!element.canHaveContent) return;
  draft.sinks.push(sink);
  element.onEndTag(() => void draft.sinks.pop());
}

/** What stands for an element that has no content of its own. */
function addReplacement(draft: Draft, tag: string, all: Attributes): void {
  const add = (part: string | Attributes): void => {
    draft.body.push(part);
    draft.hasContent ||= part !== "";
  };
  if (tag === "img" && /^\s*data:/i.test(all.src ?? "")) add(all);
  else if (tag === "img") {
    draft.links++;
    add(escaped(all.alt ?? ""));
  } else if (tag === "input") {
    if (all.type === "checkbox" || all.type === "radio") add("checked" in all ? "☑" : "☐");
    else if (all.type !== "hidden" && all.type !== "password") add(escaped(all.value ?? ""));
  } else if (tag === "meta" && /^(author|description|keywords)$/i.test(all.name ?? "")) {
    draft.head += startTag("meta", { name: all.name ?? "", content: all.content ?? "" });
  } else if (tag === "link" ? /stylesheet/i.test(all.rel ?? "") : all.src || all.data) draft.links++;
}

function addElement(draft: Draft, element: Element): void {
  if (draft.sinks.length > 0) return;
  const tag = element.tagName;
  const all: Attributes = Object.fromEntries(element.attributes);
  const hidden = "hidden" in all || /^none/i.test(declared(all.style, "display") ?? "");
  if (tag === "iframe") draft.links++;
  const name = BLOCKS.has(tag) ? "div" : (OLDER_TAGS.get(tag) ?? tag);
  if (UNPRINTED.has(tag) || (hidden && !OPTIONAL_END.has(tag))) divert(draft, element, "nowhere");
  else if (tag === "style") divert(draft, element, "css");
  else if (tag === "title") divert(draft, element, "title");
  else if (tag === "html" || tag === "body") Object.assign(draft.bodyAttributes, keptAttributes(draft, tag, all));
  else if (!KEPT_TAGS.has(name)) addReplacement(draft, tag, all);
  else {
    draft.body.push(startTag(name, keptAttributes(draft, name, all)));
    if (tag === "table") draft.tables++;
    if (!element.canHaveContent) return;
    element.onEndTag((end) => {
      if (tag === "table") draft.tables--;
      if (end.name === tag) draft.body.push(`</${name}>`);
    });
  }
}

/** Inline drawings become pictures, and XHTML's `<script/>` gets the end tag without which it swallows the page. */
function asPlainHtml(html: string): string {
  return html
    .replace(/<(script|title|style|iframe|textarea|a|div|span)(\s[^<>]*["'\s])?\/>/gi, "<$1$2></$1>")
    .replace(/(?<![,"'])<svg\b([^<>]*)>((?:(?!<svg\b)[\s\S])*?)<\/svg>/gi, (_, attributes: string, content: string) => {
      if (/display\s*:\s*none|aria-hidden="true"/.test(attributes)) return "";
      const namespace = attributes.includes("xmlns=") ? "" : ' xmlns="http://www.w3.org/2000/svg"';
      return `<img src="data:image/svg+xml;base64,${Buffer.from(`<svg${namespace}${attributes}>${content}</svg>`).toString("base64")}">`;
    });
}

function draftOf(html: string): Draft {
  const draft: Draft = {
    body: [],
    bodyAttributes: {},
    head: "",
    css: "",
    title: "",
    sinks: [],
    tables: 0,
    links: 0,
    hasContent: false,
  };
  new HTMLRewriter()
    .on("*", { element: (element) => addElement(draft, element) })
    .onDocument({
      text({ text }) {
        const sink = draft.sinks.at(-1);
        if (sink === "css" || sink === "title") draft[sink] += text;
        if (sink) return;
        draft.body.push(escaped(draft.tables > 0 ? breakable(text) : text));
        draft.hasContent ||= /\S/.test(text.replaceAll("&nbsp;", ""));
      },
    })
    .transform(asPlainHtml(html));
  return draft;
}

export function showsText(html: string): boolean {
  // A draft's text is escaped, so only its tags start with an angle bracket.
  const texts = draftOf(html).body.filter((part) => typeof part === "string" && !part.startsWith("<"));
  return /\S/.test(texts.join("").replaceAll("&nbsp;", ""));
}

/** Any HTML as a UTF-8 page that fits on paper and refers to no other file. */
export async function printablePage(
  html: string,
  warn: (code: WarningCode, message: string) => void,
  pictures: PictureSettings,
): Promise<string> {
  const draft = draftOf(html);
  if (!draft.hasContent) {
    throw new ConvertdError(
      "nothing_to_convert",
      "The page shows nothing. Scripts are not run, and linked files are not fetched.",
    );
  }
  const css = fittingPage(printRules(withoutLinks(draft.css, () => draft.links++)));
  let body = "";
  let unreadable = 0;
  for (const part of draft.body) {
    if (typeof part === "string") body += part;
    else {
      const picture = await embeddedPicture(part, pictures).catch(() => void unreadable++);
      body += picture ? startTag("img", { ...picture, alt: part.alt ?? "" }) : escaped(part.alt ?? "");
    }
  }
  // LibreOffice knows only the entities of HTML 4.
  const { decodeHTMLStrict } = await import("entities");
  body = body.replace(/&(?!amp;)[a-z\d]+;/gi, (entity) => escaped(decodeHTMLStrict(entity)));
  body = withDirections(body, draft.bodyAttributes);
  if (draft.links > 0) {
    warn(
      "links_ignored",
      `Linked pictures, styles and frames are never fetched: ${draft.links} left out. Embed them in the file.`,
    );
  }
  if (unreadable > 0)
    warn("images_dropped", `Embedded pictures that are damaged or too large were left out: ${unreadable}.`);
  const head = `<meta http-equiv="content-type" content="text/html; charset=utf-8"><title>${escaped(draft.title)}</title>${draft.head}`;
  const style = `<style>@page { size: 21cm 29.7cm; margin: 2cm }\n${css}</style>`;
  return `<!DOCTYPE html><html><head>${head}${style}</head>${startTag("body", draft.bodyAttributes)}${body}</body></html>`;
}

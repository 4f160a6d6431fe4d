import { type Document, Element } from "domhandler";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";

/** As in Chromium, deeper elements become siblings. That also bounds every recursion over the tree. */
const MAX_DEPTH = 512;

/** XHTML's `<script/>` gets the end tag without which it would swallow the page. */
function withEndTags(html: string): string {
  return html.replace(/<(script|title|style|iframe|textarea|a|div|span)(\s[^<>]*["'\s])?\/>/gi, "<$1$2></$1>");
}

/** The tree that a browser which runs no scripts would build. */
export function parseHtml(html: string): Document {
  // parse5 builds a value letter by letter, at many times its size in memory, so embedded pictures go around it.
  const pictures = new Map<string, string>();
  const withoutPictures = new HTMLRewriter()
    .on('img[src^="data:"]', {
      element(image) {
        const source = image.getAttribute("src") ?? "";
        if (source.includes("&")) return;
        const key = `data:${pictures.size}`;
        pictures.set(key, source);
        image.setAttribute("src", key);
      },
    })
    .transform(withEndTags(html));

  let depth = 0;
  const treeAdapter: typeof adapter = {
    ...adapter,
    onItemPush: () => void depth++,
    onItemPop: () => void depth--,
    appendChild: (parent, child) => adapter.appendChild(depth > MAX_DEPTH ? (parent.parent ?? parent) : parent, child),
    // The adapter's own elements carry three tables each, which triples the memory of a long page.
    createElement(name, namespace, attributes) {
      const element = new Element(name, Object.fromEntries(attributes.map(({ name, value }) => [name, value])));
      element.namespace = namespace;
      const picture = name === "img" && pictures.get(element.attribs.src ?? "");
      if (picture) element.attribs.src = picture;
      return element;
    },
    getAttrList: ({ attribs }) => Object.entries(attribs).map(([name, value]) => ({ name, value })),
    adoptAttributes(element, attributes) {
      for (const { name, value } of attributes) element.attribs[name] ??= value;
    },
  };
  return parse(withoutPictures, { treeAdapter, scriptingEnabled: false });
}

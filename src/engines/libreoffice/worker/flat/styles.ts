import type { Document, Element } from "domhandler";
import { childElements, descendants } from "../../../../readers/xml-tree";

// Flat ODF is how LibreOffice writes a whole document as one XML file, whatever format it was loaded from.

/** The attributes that name an element's style, with the style's family. The first that sets a property wins. */
function styleReferences({ name, attribs }: Element): [family: string, name: string | undefined][] {
  return [
    [name === "text:span" || name === "text:a" ? "text" : "paragraph", attribs["text:style-name"]],
    ["presentation", attribs["presentation:style-name"]],
    ["graphic", attribs["draw:style-name"]],
  ];
}

const textProperties = (style: Element | undefined): Record<string, string> =>
  (style && childElements(style).find(({ name }) => name === "style:text-properties")?.attribs) ?? {};

export type TextProperties = Record<string, string | undefined>;

export type Styles = {
  /** The text properties that an element's style sets, itself or through its parents. */
  of(element: Element): TextProperties;
  defaults(family: string): TextProperties;
};

export function stylesOf(document: Document): Styles {
  const styles = new Map<string, Element>();
  for (const style of descendants(document, "style:style", "style:default-style")) {
    styles.set(`${style.attribs["style:family"]}/${style.attribs["style:name"] ?? ""}`, style);
  }
  const resolved = new Map<string, TextProperties>();
  function resolve(family: string, name: string | undefined): TextProperties {
    if (!name) return {};
    const key = `${family}/${name}`;
    if (!resolved.has(key)) {
      // The empty entry ends a circle of parents.
      resolved.set(key, {});
      const style = styles.get(key);
      resolved.set(key, { ...resolve(family, style?.attribs["style:parent-style-name"]), ...textProperties(style) });
    }
    return resolved.get(key) ?? {};
  }
  return {
    of: (element) =>
      Object.assign(
        {},
        ...styleReferences(element)
          .reverse()
          .map(([family, name]) => resolve(family, name)),
      ),
    defaults: (family) => textProperties(styles.get(`${family}/`)),
  };
}

/** The headers or footers of the page styles that a text document uses. */
export function pageMargins(document: Document, kind: "header" | "footer"): Element[] {
  const masters = descendants(document, "style:master-page");
  const named = descendants(document, "style:style").map(({ attribs }) => attribs["style:master-page-name"]);
  const used = new Set(["Standard", ...named]);
  for (const name of used) {
    used.add(masters.find(({ attribs }) => attribs["style:name"] === name)?.attribs["style:next-style-name"]);
  }
  return masters
    .filter(({ attribs }) => used.has(attribs["style:name"]))
    .flatMap(childElements)
    .filter(({ name, attribs }) => name.includes(`:${kind}`) && attribs["style:display"] !== "false");
}

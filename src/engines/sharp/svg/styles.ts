import { selectAll } from "css-select";
import { type AnyNode, type Document, type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { decodeXML } from "entities";
import postcss, { type Container, type Declaration } from "postcss";

// Which declaration of an SVG's style sheets and style attributes holds for each element.

/** By property. Inherited values and presentation attributes are not among them. */
export type Declared = Map<string, { value: string; important: boolean; rank: number }>;
export type Styles = Map<Element, Declared>;

const INLINE_RANK = 1e9;
const IMPORTANT_RANK = 1e10;

export const localName = (element: Element): string => element.name.replace(/^.*:/, "");

export function elementsOf(root: AnyNode): Element[] {
  return selectAll<AnyNode, Element>("*", root, { xmlMode: true });
}

function parseCss(text: string): Container | undefined {
  try {
    return postcss.parse(text, { map: false });
  } catch {
    // The renderer skips what it cannot parse, too.
    return undefined;
  }
}

function matching(selector: string, document: Document): Element[] {
  try {
    return selectAll<AnyNode, Element>(selector, document, { xmlMode: true });
  } catch {
    // A selector such as `::before` matches no element.
    return [];
  }
}

function specificity(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return 10_000 * count(/#/g) + 100 * count(/[.[]|:(?!not|is|where)/g) + count(/(?:^|[\s>+~(])[a-z]/gi);
}

function declarationsOf(container: Container | undefined): Declaration[] {
  return container?.nodes?.filter((node) => node.type === "decl") ?? [];
}

function sheetText(style: Element): string {
  // Text has its escapes still in it, and a CDATA section has none.
  return style.children.map((child) => (child.type === "text" ? decodeXML(child.data) : textContent(child))).join("");
}

/** Rules inside `@media` and the like are passed over, as the renderer does. */
export function cascade(document: Document): Styles {
  const styles: Styles = new Map();
  const declare = (element: Element, declarations: readonly Declaration[], baseRank: number): void => {
    const declared: Declared = styles.get(element) ?? new Map();
    styles.set(element, declared);
    for (const { prop, value, important = false } of declarations) {
      const rank = baseRank + (important ? IMPORTANT_RANK : 0);
      if (rank >= (declared.get(prop)?.rank ?? 0)) declared.set(prop, { value, important, rank });
    }
  };
  const elements = elementsOf(document);
  for (const style of elements.filter((element) => localName(element) === "style")) {
    for (const rule of parseCss(sheetText(style))?.nodes ?? []) {
      if (rule.type !== "rule") continue;
      for (const selector of rule.selectors) {
        for (const element of matching(selector, document))
          declare(element, declarationsOf(rule), specificity(selector));
      }
    }
  }
  for (const element of elements) {
    const { style } = element.attribs;
    if (style) declare(element, declarationsOf(parseCss(decodeXML(style))), INLINE_RANK);
  }
  return styles;
}

/** The value of a property on the element, or else on its nearest ancestor that has one. */
export function inheritedValue(styles: Styles, element: Element, property: string): string | undefined {
  for (let node: AnyNode | null = element; node && isTag(node); node = node.parent) {
    const value = styles.get(node)?.get(property)?.value ?? node.attribs[property];
    if (value && value !== "inherit") return value;
  }
  return undefined;
}

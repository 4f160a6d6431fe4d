import { type Document, type Element, isTag, type ParentNode } from "domhandler";
import { textContent } from "domutils";
import { compileQuery, matches } from "media-query-fns";
import { type AtRule, type Container, list } from "postcss";
import parseValue from "postcss-value-parser";
import { type Declaration, declarationsIn, parseCss, parseImport } from "./css";
import type { OpenLink } from "./linked-files";

/** Sheets that import each other, and nested selectors, can multiply without end. */
const MAX_IMPORTS = 1000;
const MAX_NESTING = 64;
const MAX_SELECTOR_LENGTH = 100_000;

/** `layer` is the place of the rule's `@layer` at each level of nesting. It is empty for a rule in none. */
export type StyleRule = { selector: string; declarations: Declaration[]; layer: number[] };

/** The rules that apply in print, in their order, and how many sheets could not be had. */
export type StyleSheets = { rules: StyleRule[]; pageRules: StyleRule[]; missing: number };

type Layer = { place: number[]; inner: Map<string | symbol, Layer> };

/** Where a block of CSS stands. `addresses` are those of its sheet and of the sheets that import it, innermost first. */
type Scope = { layer: Layer; addresses: string[]; selector?: string; depth: number };

type Reading = StyleSheets & { open: OpenLink; imports: number };

const PAPER = {
  mediaType: "print",
  widthPx: 718,
  heightPx: 1047,
  deviceWidthPx: 718,
  deviceHeightPx: 1047,
  dppx: 1,
  scripting: "none",
  prefersColorScheme: "light",
} as const;

function appliesInPrint(media = ""): boolean {
  if (!media.trim()) return true;
  return list.comma(media).some((query) => {
    // The cost of compiling doubles with each alternative.
    if (query.split(/\b(?:or|not)\b/i).length > 8) return false;
    try {
      return matches(compileQuery(query), PAPER);
    } catch {
      return false;
    }
  });
}

/** A current browser has nearly every feature that a page asks about, but for those of other makers. */
function isSupported(condition: string): boolean {
  const asksForOther = /-(ms|moz|o)-/.test(condition) && !/\bor\b/i.test(condition);
  return /^\s*not\b/i.test(condition) === asksForOther;
}

function layerNamed(outer: Layer, name: string): Layer {
  let layer = outer;
  for (const part of name ? name.split(".", MAX_NESTING) : [Symbol("unnamed")]) {
    const inner = layer.inner.get(part) ?? { place: [...layer.place, layer.inner.size], inner: new Map() };
    layer.inner.set(part, inner);
    layer = inner;
  }
  return layer;
}

function readLinked(reading: Reading, reference: string, scope: Scope): void {
  const file = ++reading.imports <= MAX_IMPORTS ? reading.open(reference, scope.addresses[0]) : undefined;
  if (!file) reading.missing++;
  else if (!scope.addresses.includes(file.address)) {
    const addresses = [file.address, ...scope.addresses];
    readBlock(reading, parseCss(file.bytes.toString()), { ...scope, addresses });
  }
}

function readImport(reading: Reading, rule: AtRule, scope: Scope): void {
  const { reference, conditions } = parseImport(rule.params);
  let layer = scope.layer;
  const media: string[] = [];
  for (const condition of conditions) {
    const argument = condition.type === "function" ? parseValue.stringify(condition.nodes) : "";
    if (condition.value === "layer") layer = layerNamed(layer, argument);
    else if (condition.value !== "supports") media.push(parseValue.stringify(condition));
    else if (!isSupported(argument)) return;
  }
  if (reference && appliesInPrint(media.join(""))) readLinked(reading, reference, { ...scope, layer });
}

function readAtRule(reading: Reading, rule: AtRule, scope: Scope): void {
  const name = rule.name.toLowerCase();
  if (name === "import") readImport(reading, rule, scope);
  else if (name === "media" && appliesInPrint(rule.params)) readBlock(reading, rule, scope);
  else if (name === "supports" && isSupported(rule.params)) readBlock(reading, rule, scope);
  else if (name === "page") {
    reading.pageRules.push({ selector: `@page ${rule.params}`, declarations: declarationsIn(rule), layer: [] });
  } else if (name === "layer") {
    for (const layer of list.comma(rule.params)) {
      readBlock(reading, rule, { ...scope, layer: layerNamed(scope.layer, layer) });
    }
  }
}

function nestedSelector(selectors: string[], outer: string): string {
  return selectors
    .map((selector) => (selector.includes("&") ? selector : `& ${selector}`).replaceAll("&", () => `:is(${outer})`))
    .join(", ");
}

function readBlock(reading: Reading, block: Container, around: Scope): void {
  const { selector, layer, depth } = around;
  if (depth > MAX_NESTING || (selector?.length ?? 0) > MAX_SELECTOR_LENGTH) return;
  const scope = { ...around, depth: depth + 1 };
  if (selector) reading.rules.push({ selector, declarations: declarationsIn(block), layer: layer.place });
  for (const node of block.nodes ?? []) {
    if (node.type === "atrule") readAtRule(reading, node, scope);
    if (node.type !== "rule") continue;
    const inner = selector ? nestedSelector(node.selectors, selector) : node.selector;
    readBlock(reading, node, { ...scope, selector: inner });
  }
}

function isSheet({ name, attribs }: Element): boolean {
  if (name !== "style" && name !== "link") return false;
  if (attribs.type && !/^\s*text\/css/i.test(attribs.type)) return false;
  if (name === "style") return true;
  const relations = (attribs.rel ?? "").toLowerCase().split(/\s+/);
  return relations.includes("stylesheet") && !relations.includes("alternate") && !("disabled" in attribs);
}

/** The page's own, linked and imported style sheets as one flat list. */
export function readStyleSheets(page: Document, open: OpenLink): StyleSheets {
  const reading: Reading = { rules: [], pageRules: [], missing: 0, open, imports: 0 };
  const scope: Scope = { layer: { place: [], inner: new Map() }, addresses: [], depth: 0 };
  function visit(parent: ParentNode): void {
    for (const element of parent.children.filter(isTag)) {
      if (!isSheet(element)) visit(element);
      else if (!appliesInPrint(element.attribs.media)) continue;
      else if (element.name === "style") readBlock(reading, parseCss(textContent(element)), scope);
      else readLinked(reading, element.attribs.href ?? "", scope);
    }
  }
  visit(page);
  return reading;
}

import type { Element } from "domhandler";
import { list } from "postcss";
import parseValue from "postcss-value-parser";
import { type Declaration, declarationsIn, parseCss, pixels } from "./css";
import { type CompiledSelector, compileSelectors, keysOf } from "./selectors";
import type { StyleRule } from "./style-sheets";

const DEFAULT_FONT_PIXELS = 16;
/** Custom properties that refer to each other can multiply without end. */
const MAX_VALUE_LENGTH = 2000;
const MAX_REFERENCE_DEPTH = 64;

/** The custom properties that one element sets. */
type Variables = { written: Map<string, string>; resolved: Map<string, string | undefined>; outer?: Variables };

/** What the style sheets come to for one element, as far as it bears on whether and where its text shows. */
export type Style = {
  /** In lower case, with custom properties filled in. */
  own: ReadonlyMap<string, string>;
  /** The inherited properties, whether this element or one around it sets them. */
  inherited: Readonly<Record<string, string | undefined>>;
  fontPixels: number;
  variables?: Variables;
  /** The declarations of the style attribute. */
  inline: Declaration[];
};

export const INITIAL_STYLE: Style = { own: new Map(), inherited: {}, fontPixels: DEFAULT_FONT_PIXELS, inline: [] };

const INHERITED = /^(visibility|color|text-(indent|shadow)|background-clip)$/;
const NOT_INHERITED =
  /^(--.*|display|content-visibility|opacity|animation(-name)?|(min-|max-)?(width|height)|overflow-[xy]|position|float|left|top|right|(margin|padding)-(left|top|right|bottom)|clip(-path)?|transform|scale|font-size|text-align|direction)$/;

/** A browser skips a value that it does not know, and an earlier one then holds. */
const VALID = new Map([
  [
    "display",
    /^(none|contents|block|inline|flow|flex|grid|table|list-item|ruby|math|-webkit-|inherit|initial|unset|revert)|var\(/i,
  ],
  ["visibility", /^(visible|hidden|collapse|inherit|initial|unset|revert)|var\(/i],
]);

/** What a browser sets before any sheet of the page. In quirks mode, a table does not inherit its font size. */
function browserDefaults({ name, attribs }: Element, quirksMode: boolean): [string, string][] {
  const defaults: [string, string][] = [];
  const isClosed = name === "dialog" ? !("open" in attribs) : "popover" in attribs;
  if ("hidden" in attribs || isClosed) defaults.push(["display", "none"]);
  const isField = /^(input|select|textarea|button)$/.test(name);
  const resetsFont = isField || (name === "table" && quirksMode) || (name === "font" && "size" in attribs);
  if (resetsFont) defaults.push(["font-size", "medium"]);
  if (isField || (name === "a" && "href" in attribs) || "color" in attribs) defaults.push(["color", "initial"]);
  return defaults;
}

function longhandsOf(property: string, value: string): Record<string, string | undefined> {
  if (property === "-webkit-background-clip") return { "background-clip": value };
  if (!/^(overflow|margin|padding|inset|font)$/.test(property)) return { [property]: value };
  const words = list.space(value);
  if (property === "overflow") return { "overflow-x": words[0], "overflow-y": words.at(-1) };
  if (property === "font") {
    const size = words.map((word) => word.split("/")[0] ?? "").find((word) => /^(0$|[\d.]+[a-z%]|inherit)/i.test(word));
    return { "font-size": size ?? "medium" };
  }
  const [top, right = top, bottom = top, left = right] = words;
  const prefix = property === "inset" ? "" : `${property}-`;
  return { [`${prefix}top`]: top, [`${prefix}right`]: right, [`${prefix}bottom`]: bottom, [`${prefix}left`]: left };
}

function relevant(declarations: Declaration[]): Declaration[] {
  return declarations
    .flatMap(({ property, value, important }) =>
      Object.entries(longhandsOf(property, value)).map(([name, part = ""]) => ({
        property: name,
        value: part,
        important,
      })),
    )
    .filter(({ property }) => INHERITED.test(property) || NOT_INHERITED.test(property))
    .filter(({ property, value }) => VALID.get(property)?.test(value) ?? true);
}

function variable(name: string, innermost: Variables | undefined, depth: number): string | undefined {
  let scope = innermost;
  while (scope && !scope.written.has(name)) scope = scope.outer;
  if (!scope) return undefined;
  if (!scope.resolved.has(name)) {
    // A property that refers to itself finds this entry, and so has no value.
    scope.resolved.set(name, undefined);
    const written = scope.written.get(name) ?? "";
    if (written !== "initial") scope.resolved.set(name, withVariables(written, scope, depth + 1));
  }
  return scope.resolved.get(name);
}

/** Nothing if the value needs a custom property that is not set. */
function withVariables(value: string, variables: Variables | undefined, depth = 0): string | undefined {
  if (!/var\(/i.test(value)) return value;
  if (depth > MAX_REFERENCE_DEPTH || value.length > MAX_VALUE_LENGTH) return undefined;
  let isComplete = true;
  const filled = parseValue.stringify(parseValue(value).nodes, (node) => {
    if (node.type !== "function" || node.value.toLowerCase() !== "var") return undefined;
    const [name, comma, ...fallback] = node.nodes;
    const found =
      variable(name?.value ?? "", variables, depth) ??
      (comma && withVariables(parseValue.stringify(fallback), variables, depth + 1));
    if (found === undefined) isComplete = false;
    return found ?? "";
  });
  return isComplete && filled.length <= MAX_VALUE_LENGTH ? filled.trim() : undefined;
}

function fontPixelsOf(size: string | undefined, around: number): number {
  if (size === undefined || /^(inherit|unset|smaller|larger)$/.test(size)) return around;
  return (/\dem$/.test(size) ? Number.parseFloat(size) * around : pixels(size, around)) ?? DEFAULT_FONT_PIXELS;
}

function computeStyle(winners: Map<string, string>, around: Style, inline: Declaration[]): Style {
  const written = new Map([...winners].filter(([name, value]) => name.startsWith("--") && value !== "inherit"));
  const variables = written.size > 0 ? { written, resolved: new Map(), outer: around.variables } : around.variables;
  const own = new Map<string, string>();
  let inherited = around.inherited;
  for (const [property, raw] of winners) {
    if (property.startsWith("--")) continue;
    const value = withVariables(raw, variables)?.toLowerCase() ?? "unset";
    if (value === "inherit" || value === "unset") continue;
    own.set(property, value);
    if (INHERITED.test(property)) inherited = { ...inherited, [property]: value };
  }
  const fontPixels = fontPixelsOf(own.get("font-size"), around.fontPixels);
  return { own: own.size > 0 ? own : INITIAL_STYLE.own, inherited, fontPixels, variables, inline };
}

type Candidate = CompiledSelector & StyleRule & { order: number };

/** A later layer is stronger, and a rule in no layer is stronger than any. */
function compareLayers(first: Candidate, second: Candidate): number {
  for (let level = 0; level < Math.max(first.layer.length, second.layer.length); level++) {
    const difference =
      (first.layer[level] ?? Number.MAX_SAFE_INTEGER) - (second.layer[level] ?? Number.MAX_SAFE_INTEGER);
    if (difference !== 0) return difference;
  }
  return 0;
}

function compareInLayer(first: Candidate, second: Candidate): number {
  return first.specificity - second.specificity || first.order - second.order;
}

function winningValues(defaults: [string, string][], matched: Candidate[], inline: Declaration[]): Map<string, string> {
  const winners = new Map(defaults);
  for (const important of [false, true]) {
    // Among important declarations, the order of the layers is reversed.
    matched.sort((a, b) => (important ? compareLayers(b, a) : compareLayers(a, b)) || compareInLayer(a, b));
    for (const declaration of [...matched.flatMap((rule) => rule.declarations), ...inline]) {
      if (declaration.important === important) winners.set(declaration.property, declaration.value);
    }
  }
  return winners;
}

/** Returns a function that gives an element's style from that of its parent. */
export function cascadeOf(rules: StyleRule[], quirksMode: boolean): (element: Element, around: Style) => Style {
  const candidates = rules.flatMap((rule, order): Candidate[] => {
    const declarations = relevant(rule.declarations);
    if (declarations.length === 0) return [];
    return compileSelectors(rule.selector, quirksMode).map((found) => ({ ...rule, ...found, declarations, order }));
  });
  const byKey = Map.groupBy(candidates, ({ key }) => key);
  // The rows and cells of a long table have few different styles, so they share them.
  const known = new Map<Style, Map<string, Style>>();

  return (element, around) => {
    const attribute = element.attribs.style ?? "";
    const defaults = browserDefaults(element, quirksMode);
    const matched = keysOf(element).flatMap((key) => byKey.get(key)?.filter(({ matches }) => matches(element)) ?? []);
    const signature = `${matched.map(({ order, specificity }) => `${order}:${specificity}`)}|${defaults}|${attribute}`;
    const styles = known.get(around) ?? new Map<string, Style>();
    known.set(around, styles);
    let style = styles.get(signature);
    if (!style) {
      const inline = attribute ? declarationsIn(parseCss(attribute)) : [];
      style = computeStyle(winningValues(defaults, matched, relevant(inline)), around, inline);
      styles.set(signature, style);
    }
    return style;
  };
}

import { type ChildNode, type Document, Element, isTag } from "domhandler";
import { decodeXML, escapeUTF8 } from "entities";
import parseValue, { type Node as ValueNode } from "postcss-value-parser";
import { ConvertdError } from "../../../core/errors";
import { cascade, type Declared, elementsOf, localName } from "./styles";

// librsvg does not know var(), and paints black instead. Each use is replaced here by its value.

type Variables = ReadonlyMap<string, string | undefined>;
type Lookup = (name: string) => string | undefined;

export const USES_VARIABLE = /\b(?:var|light-dark)\(/i;
/** Variables can double each other, and so can `<use>` elements. These bound what they grow to. */
const MAX_VALUE_LENGTH = 10_000;
const MAX_COPIED_ELEMENTS = 200_000;

function substituteNode(node: ValueNode, lookup: Lookup): string | undefined {
  if (node.type !== "function" || node.value === "url") return parseValue.stringify(node);
  const comma = node.nodes.findIndex(({ type, value }) => type === "div" && value === ",");
  const first = comma < 0 ? node.nodes : node.nodes.slice(0, comma);
  const name = node.value.toLowerCase();
  if (name === "light-dark") return substituteNodes(first, lookup);
  if (name === "var") {
    const value = lookup(parseValue.stringify(first).trim());
    return value ?? (comma < 0 ? undefined : substituteNodes(node.nodes.slice(comma + 1), lookup));
  }
  const inner = substituteNodes(node.nodes, lookup);
  return inner === undefined ? undefined : `${node.value}(${inner})`;
}

/** Undefined if a variable has neither a value nor a fallback. */
function substituteNodes(nodes: readonly ValueNode[], lookup: Lookup): string | undefined {
  let text = "";
  for (const node of nodes) {
    const part = substituteNode(node, lookup);
    if (part === undefined || text.length + part.length > MAX_VALUE_LENGTH) return undefined;
    text += part;
  }
  return text;
}

const substitute = (value: string, lookup: Lookup): string | undefined =>
  substituteNodes(parseValue(value).nodes, lookup)?.trim();

function variablesOf(declared: Declared, inherited: Variables): Variables {
  const pending = new Map([...declared].filter(([name, { value }]) => name.startsWith("--") && value !== "inherit"));
  if (pending.size === 0) return inherited;
  const variables = new Map(inherited);
  const lookup: Lookup = (name) => {
    const own = pending.get(name);
    if (own) {
      pending.delete(name);
      // A variable that refers to itself then finds no value.
      variables.delete(name);
      variables.set(name, own.value === "initial" ? undefined : substitute(own.value, lookup));
    }
    return variables.get(name);
  };
  for (const name of pending.keys()) lookup(name);
  return variables;
}

function resolvedAttributes(element: Element, declared: Declared, variables: Variables): Record<string, string> {
  const lookup: Lookup = (name) => variables.get(name);
  const attributes: Record<string, string> = {};
  for (const [name, written] of Object.entries(element.attribs)) {
    const isResolved = name !== "style" && USES_VARIABLE.test(written);
    const value = isResolved ? substitute(decodeXML(written), lookup) : written;
    if (value !== undefined) attributes[name] = isResolved ? escapeUTF8(value) : value;
  }
  for (const [property, { value, important }] of declared) {
    if (property.startsWith("--") || !USES_VARIABLE.test(value)) continue;
    const resolved = substitute(value, lookup) ?? "inherit";
    const declaration = escapeUTF8(`${property}:${resolved}${important ? " !important" : ""}`);
    attributes.style = attributes.style ? `${attributes.style.replace(/;\s*$/, "")};${declaration}` : declaration;
  }
  return attributes;
}

/** A copy of the root element, in which no style depends on a variable. */
export function withVariablesResolved(document: Document, root: Element): Element {
  const styles = cascade(document);
  const byReference = new Map(elementsOf(document).map((element) => [`#${element.attribs.id}`, element]));
  const rootVariables = variablesOf(styles.get(root) ?? new Map(), new Map());
  const copiesForUses: Element[] = [];
  let copiedElements = 0;

  /** `using` holds the elements that are being copied for a `<use>`, which must not be entered again. */
  const resolve = (element: Element, inherited: Variables, using: readonly Element[]): Element => {
    if (using.length > 0 && ++copiedElements > MAX_COPIED_ELEMENTS) {
      throw new ConvertdError("limit_exceeded", "The SVG repeats too many elements through <use>.");
    }
    const declared: Declared = styles.get(element) ?? new Map();
    const variables = element === root ? rootVariables : variablesOf(declared, inherited);
    const attributes = resolvedAttributes(element, declared, variables);
    const link = "href" in attributes ? "href" : "xlink:href";
    const used = localName(element) === "use" ? byReference.get(attributes[link] ?? "") : undefined;
    // What a <use> shows inherits from the <use>, so one that has variables of its own needs its own copy.
    if (used && variables !== rootVariables && !using.includes(used)) {
      const copy = resolve(used, variables, [...using, used]);
      copy.attribs.id = `copy-for-use-${copiesForUses.push(copy)}`;
      attributes[link] = `#${copy.attribs.id}`;
    }
    const resolveChild = (child: ChildNode): ChildNode => (isTag(child) ? resolve(child, variables, using) : child);
    return new Element(element.name, attributes, element.children.map(resolveChild));
  };

  const resolved = resolve(root, rootVariables, []);
  if (copiesForUses.length > 0) resolved.children.push(new Element("defs", {}, copiesForUses));
  return resolved;
}

import render from "dom-serializer";
import { type ChildNode, type Document, type Element, isDirective, isTag, type ParentNode } from "domhandler";
import { findAll, findOne, prepend, removeElement } from "domutils";
import { parseDocument } from "htmlparser2";

// XML as a tree, for changes to its structure. Names keep their prefixes, and no DTD is read.

export function parseXml(xml: string): Document {
  const tree = parseDocument(xml, { xmlMode: true });
  // The parser drops the question mark that ends the XML declaration, and the serializer does not put it back.
  for (const node of tree.children.filter(isDirective)) {
    if (node.data.startsWith("?") && !node.data.endsWith("?")) node.data += "?";
  }
  return tree;
}

export const writeXml = (tree: ParentNode): string => render(tree, { xmlMode: true });

/** The elements with one of these names, at any depth, in the document's order. */
export function descendants(parent: ParentNode, ...names: string[]): Element[] {
  return findAll(({ name }) => names.includes(name), parent.children);
}

export function descendant(parent: ParentNode, name: string): Element | undefined {
  return findOne((element) => element.name === name, parent.children) ?? undefined;
}

export function childElements(parent: ParentNode): Element[] {
  return parent.children.filter(isTag);
}

export function ancestor(node: ChildNode, name: string): Element | undefined {
  for (let parent = node.parent; parent; parent = parent.parent) {
    if (isTag(parent) && parent.name === name) return parent;
  }
  return undefined;
}

export function nodesOf(xml: string): ChildNode[] {
  return [...parseXml(xml).children];
}

export function replaceWith(element: Element, nodes: readonly ChildNode[]): void {
  for (const node of [...nodes]) prepend(element, node);
  removeElement(element);
}

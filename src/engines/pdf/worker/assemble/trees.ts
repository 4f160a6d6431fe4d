import type { PdfReader } from "./reader";
import { type Dict, IrregularPdf, textOf, type Value, withSuffix } from "./syntax";

const MAX_DEPTH = 500;

/** A bookmark, a form field, a tag, or a piece of tagged content. */
export type TreeNode = {
  /** As its parent lists it. */
  value: Value;
  parent: TreeNode | undefined;
  /** Its place in the document's order. */
  order: number;
  /** The position of the page that it belongs to, from 0. */
  page?: number;
};

export type Tree = { nodes: TreeNode[]; byPage: Map<number | undefined, TreeNode[]> };

/** For each node that a result keeps, those below it in order. The key of the top level is undefined. */
export type Branches = Map<TreeNode | undefined, TreeNode[]>;

/** Walks a tree once. `visit` sets a node's page, and returns its children. */
export function readTree(pdf: PdfReader, top: readonly Value[], visit: (node: TreeNode) => readonly Value[]): Tree {
  const nodes: TreeNode[] = [];
  const seen = new Set<Dict>();
  function walk(values: readonly Value[], parent: TreeNode | undefined, depth: number): void {
    if (depth > MAX_DEPTH) throw new IrregularPdf("A tree is nested too deeply.");
    for (const value of values) {
      const dict = pdf.dict(value);
      if (pdf.resolve(value) === undefined || (dict && seen.has(dict))) continue;
      if (dict) seen.add(dict);
      const node = { value, parent, order: nodes.length };
      nodes.push(node);
      walk(visit(node), node, depth + 1);
    }
  }
  walk(top, undefined, 0);
  return { nodes, byPage: Map.groupBy(nodes, ({ page }) => page) };
}

/** These nodes and all above them. The work follows their number and not the tree's size, so a split stays linear. */
export function branchesTo(nodes: readonly TreeNode[]): Branches {
  const kept = new Set(nodes);
  for (const { parent } of kept) if (parent) kept.add(parent);
  const inOrder = [...kept].sort((a, b) => a.order - b.order);
  return Map.groupBy(inOrder, ({ parent }) => parent);
}

/** The entries of one of PDF's name trees or number trees. */
export function readEntries(pdf: PdfReader, root: Value | undefined, kind: "/Names" | "/Nums"): Map<string, Value> {
  const entries = new Map<string, Value>();
  const nodes = new Set([pdf.dict(root)]);
  for (const node of nodes) {
    for (const kid of pdf.list(node?.["/Kids"])) nodes.add(pdf.dict(kid));
    const pairs = pdf.list(node?.[kind]);
    for (let at = 0; at < pairs.length; at += 2) {
      const key = pdf.resolve(pairs[at]);
      if (typeof key === "string") entries.set(key, pairs[at + 1] ?? null);
    }
  }
  return entries;
}

/** Undefined for no entries. Viewers search the keys by halving, so they must be sorted. */
export function nameTree(entries: ReadonlyMap<string, Value>): Dict | undefined {
  if (entries.size === 0) return undefined;
  return { "/Names": [...entries.keys()].sort().flatMap((key) => [key, entries.get(key) ?? null]) };
}

/** Returns a function that gives each string or name back as it is, or with "_2", "_3" and so on once it is taken. */
export function distinctNames(): (wanted: string) => string {
  const lastNumber = new Map<string, number>();
  return (wanted) => {
    let name = wanted;
    let number = lastNumber.get(textOf(wanted)) ?? 1;
    while (lastNumber.has(textOf(name))) name = withSuffix(wanted, `_${++number}`);
    lastNumber.set(textOf(name), 1);
    lastNumber.set(textOf(wanted), number);
    return name;
  };
}

import { readXmp, type XmpProperty } from "../xmp";
import type { PdfReader } from "./reader";
import { type Dict, IrregularPdf, isDict, nameAsString, Reference, type Value } from "./syntax";
import { readEntries, readTree, type Tree } from "./trees";

export type SourcePage = {
  /** From 0. */
  position: number;
  reference: Reference;
  /** With what it inherits from the page tree. */
  dict: Dict;
  annotations: Reference[];
  /** The range of page labels that it is in, and the position at which that starts. */
  labels?: { style: Dict; start: number };
};

/** An input, indexed by page, so that any of its pages can be copied without a look at the others. */
export type Source = {
  pdf: PdfReader;
  catalog: Dict;
  pages: SourcePage[];
  /** Pages, annotations, fields and tags. They name each other, so copying one blindly would copy the whole file. */
  structure: Set<number>;
  /** The page and the view that a link's destination stands for, or undefined if it leads nowhere. */
  destination(value: Value | undefined): Destination | undefined;
  namesByPage: Map<number | undefined, string[]>;
  bookmarks: Tree;
  fields: Tree;
  tags: Tree;
  /** Leads from a page's content or an annotation to its tags. */
  tagParents: Map<string, Value>;
  isSigned: boolean;
  /** That of the whole document. */
  xmp: XmpProperty[];
};

export type Destination = { page: SourcePage; view: Value[] };

const INHERITED = ["/Resources", "/MediaBox", "/CropBox", "/Rotate"];
const LETTER_PAGE = ["0", "0", "612", "792"];

const idOf = (value: Value | undefined): number | undefined => (value instanceof Reference ? value.id : undefined);

function readPages(pdf: PdfReader, root: Value | undefined, structure: Set<number>): SourcePage[] {
  const pages: SourcePage[] = [];
  const waiting: { reference: Value | undefined; inherited: Dict }[] = [{ reference: root, inherited: {} }];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { reference } = next;
    const node = pdf.dict(reference);
    if (!node || !(reference instanceof Reference) || structure.has(reference.id)) {
      throw new IrregularPdf("The page tree is broken.");
    }
    structure.add(reference.id);
    const inherited = { ...next.inherited };
    for (const key of INHERITED) inherited[key] = pdf.resolve(node[key]) === undefined ? inherited[key] : node[key];
    if (node["/Kids"] !== undefined || node["/Type"] === "/Pages") {
      // The pages below then share one copy.
      inherited["/Resources"] &&= pdf.indirect(inherited["/Resources"]);
      for (const kid of pdf.list(node["/Kids"]).toReversed()) waiting.push({ reference: kid, inherited });
      continue;
    }
    const annotations = pdf
      .list(node["/Annots"])
      .filter((annotation) => pdf.dict(annotation))
      .map((annotation) => pdf.indirect(annotation));
    inherited["/MediaBox"] ??= LETTER_PAGE;
    inherited["/Resources"] ??= {};
    pages.push({ position: pages.length, reference, dict: { ...node, ...inherited }, annotations });
  }
  if (pages.length === 0) throw new IrregularPdf("There are no pages.");
  return pages;
}

function readLabels(pdf: PdfReader, catalog: Dict, pages: SourcePage[]): void {
  const starts = readEntries(pdf, catalog["/PageLabels"], "/Nums");
  let labels: SourcePage["labels"];
  for (const page of pages) {
    const style = pdf.dict(starts.get(`${page.position}`));
    if (style) labels = { style, start: page.position };
    page.labels = labels;
  }
}

/** The destination of a link, a bookmark or an action, if it has one inside the file. */
export function destinationOf(pdf: PdfReader, holder: Dict | undefined): Value | undefined {
  const action = pdf.dict(holder?.["/A"]);
  return holder?.["/Dest"] ?? (pdf.resolve(action?.["/S"]) === "/GoTo" ? action?.["/D"] : undefined);
}

function readDestinations(
  pdf: PdfReader,
  catalog: Dict,
  pages: SourcePage[],
  pageById: Map<number | undefined, SourcePage>,
): Pick<Source, "destination" | "namesByPage"> {
  const named = readEntries(pdf, pdf.dict(catalog["/Names"])?.["/Dests"], "/Names");
  for (const [name, value] of Object.entries(pdf.dict(catalog["/Dests"]) ?? {})) {
    if (!named.has(nameAsString(name))) named.set(nameAsString(name), value ?? null);
  }
  function destination(value: Value | undefined): Destination | undefined {
    const given = pdf.resolve(value);
    const found = typeof given === "string" ? named.get(given[0] === "/" ? nameAsString(given) : given) : given;
    const [target, ...view] = pdf.list(pdf.dict(found)?.["/D"] ?? found);
    // Some programs write a page's position, which viewers accept.
    const page = typeof target === "string" ? pages[Number(target)] : pageById.get(idOf(target));
    return page && { page, view };
  }
  const namesByPage = Map.groupBy(named.keys(), (name) => destination(name)?.page.position);
  return { destination, namesByPage };
}

function readBookmarks(pdf: PdfReader, catalog: Dict, destination: Source["destination"]): Tree {
  const seen = new Set<Dict>();
  function children(parent: Dict | undefined): Dict[] {
    const items: Dict[] = [];
    for (let item = pdf.dict(parent?.["/First"]); item && !seen.has(item); item = pdf.dict(item["/Next"])) {
      seen.add(item);
      items.push(item);
    }
    return items;
  }
  return readTree(pdf, children(pdf.dict(catalog["/Outlines"])), (node) => {
    const item = pdf.dict(node.value);
    node.page = destination(destinationOf(pdf, item))?.page.position;
    return children(item);
  });
}

function topmostField(pdf: PdfReader, widget: Value): Value {
  const chain = new Set([pdf.dict(widget)]);
  let top = widget;
  for (const field of chain) {
    const parent = field?.["/Parent"];
    if (!parent || !pdf.dict(parent)) break;
    chain.add(pdf.dict(parent));
    top = parent;
  }
  return top;
}

function readFields(pdf: PdfReader, catalog: Dict, pages: SourcePage[], pageOf: PageOfAnnotation): Tree {
  // Viewers also show the fields that a page holds and the form does not list.
  const onPages = pages
    .flatMap(({ annotations }) => annotations)
    .filter((annotation) => pdf.resolve(pdf.dict(annotation)?.["/Subtype"]) === "/Widget")
    .map((widget) => topmostField(pdf, widget));
  const fieldsAmong = (values: Value[]): Value[] =>
    values.filter((value) => pdf.dict(value)).map((value) => pdf.indirect(value));
  const listed = pdf.list(pdf.dict(catalog["/AcroForm"])?.["/Fields"]);
  return readTree(pdf, fieldsAmong([...listed, ...onPages]), (node) => {
    node.page = pageOf.get(idOf(node.value));
    return fieldsAmong(pdf.list(pdf.dict(node.value)?.["/Kids"]));
  });
}

type PageOfAnnotation = Map<number | undefined, number>;

/** Whether a child of a tag is a tag itself, and not a piece of content. */
export const isTag = (pdf: PdfReader, value: Value): boolean => pdf.dict(value)?.["/S"] !== undefined;

function readTags(
  pdf: PdfReader,
  root: Dict | undefined,
  pageById: Map<number | undefined, SourcePage>,
  pageOfAnnotation: PageOfAnnotation,
): Tree {
  let latestPage: number | undefined;
  return readTree(pdf, pdf.list(root?.["/K"]), (node) => {
    const dict = pdf.dict(node.value);
    if (isTag(pdf, node.value)) node.value = pdf.indirect(node.value);
    const children = isTag(pdf, node.value) ? pdf.list(dict?.["/K"]) : [];
    if (children.length > 0) return children;
    const ownPage = pageOfAnnotation.get(idOf(dict?.["/Obj"])) ?? pageById.get(idOf(dict?.["/Pg"]))?.position;
    const parentPage = pageById.get(idOf(pdf.dict(node.parent?.value)?.["/Pg"]))?.position;
    // An empty tag, such as a table's empty cell, may name no page. It stays with the content before it.
    latestPage = ownPage ?? parentPage ?? latestPage;
    node.page = latestPage;
    return [];
  });
}

function documentXmp(pdf: PdfReader, catalog: Dict): XmpProperty[] {
  try {
    return readXmp(pdf.decodedData(catalog["/Metadata"]).toString());
  } catch (error) {
    // Metadata that cannot be read claims nothing.
    if (error instanceof IrregularPdf) return [];
    throw error;
  }
}

function holdsSignature(value: Value | undefined): boolean {
  return isDict(value) && (("/ByteRange" in value && "/Contents" in value) || holdsSignature(value["/V"]));
}

export function readSource(pdf: PdfReader): Source {
  const catalog = pdf.dict(pdf.trailer["/Root"]) ?? {};
  const structure = new Set<number>();
  const pages = readPages(pdf, catalog["/Pages"], structure);
  readLabels(pdf, catalog, pages);
  const pageById = new Map<number | undefined, SourcePage>(pages.map((page) => [page.reference.id, page]));
  const pageOfAnnotation: PageOfAnnotation = new Map();
  for (const { annotations, position } of pages) for (const { id } of annotations) pageOfAnnotation.set(id, position);

  const destinations = readDestinations(pdf, catalog, pages, pageById);
  const tagRoot = pdf.dict(catalog["/StructTreeRoot"]);
  const fields = readFields(pdf, catalog, pages, pageOfAnnotation);
  const tags = readTags(pdf, tagRoot, pageById, pageOfAnnotation);
  const roots = [pdf.trailer["/Root"], catalog["/StructTreeRoot"], catalog["/Outlines"], catalog["/AcroForm"]];
  const nodes = [...fields.nodes, ...tags.nodes].map(({ value }) => value);
  for (const id of [...[...roots, ...nodes].map(idOf), ...pageOfAnnotation.keys()]) {
    if (id !== undefined) structure.add(id);
  }
  return {
    pdf,
    catalog,
    pages,
    structure,
    ...destinations,
    bookmarks: readBookmarks(pdf, catalog, destinations.destination),
    fields,
    tags,
    tagParents: readEntries(pdf, tagRoot?.["/ParentTree"], "/Nums"),
    isSigned: pdf.values().some(holdsSignature),
    xmp: documentXmp(pdf, catalog),
  };
}

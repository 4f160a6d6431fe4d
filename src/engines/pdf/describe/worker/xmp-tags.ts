import { type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";
import { asExifDate, readDate } from "../../../../catalog/pdf-dates";
import { XMP_NAMESPACES, type XmpProperty } from "../../worker/xmp";

// ExifTool makes XMP flat. A field of a structure is named after its path, as HistoryAction is, and lists gather values.

const DEEPEST_FIELD = 12;
const LONGEST_PATH = 200;
const XMP_DATE = /^\d{4}-\d\d-\d\d(T|$)/;
const STRUCTURAL = /^(rdf|xml|xmlns)(:|$)/;

/** As ExifTool names a key that it does not know: "invoice number" becomes InvoiceNumber. */
export function tagName(key: string): string {
  const joined = key.replaceAll(".", "_").replace(/[^\p{L}\p{N}_-]+(.?)/gu, (_, next: string) => next.toUpperCase());
  return joined.charAt(0).toUpperCase() + joined.slice(1);
}

const fieldName = (written: string): string => tagName(written.replace(/^.*:/, ""));

type Add = (name: string, text: string) => void;

function flatten(element: Element, path: string, depth: number, add: Add): void {
  if (depth > DEEPEST_FIELD || path.length > LONGEST_PATH) return;
  const language = element.attribs["xml:lang"] ?? "x-default";
  const name = language === "x-default" ? path : `${path}-${language}`;
  const fields = Object.entries(element.attribs).filter(([key]) => !STRUCTURAL.test(key));
  for (const [key, text] of fields) add(path + fieldName(key), text);
  const children = element.children.filter(isTag);
  for (const child of children) {
    flatten(child, STRUCTURAL.test(child.name) ? path : path + fieldName(child.name), depth + 1, add);
  }
  if (children.length === 0) add(name, element.attribs["rdf:resource"] ?? textContent(element).trim());
}

/** Where two namespaces have a property of one name, the first wins. */
export function xmpTags(xmp: readonly XmpProperty[]): Map<string, string[]> {
  const tags = new Map<string, string[]>();
  // PDF/A's part goes before PDF/UA's. Thumbnails are long and of no use as text.
  const inOrder = xmp.toSorted(
    (a, b) => Number(b.namespace === XMP_NAMESPACES.pdfaid) - Number(a.namespace === XMP_NAMESPACES.pdfaid),
  );
  for (const { name, xml } of inOrder.filter((each) => !/^(Thumbnails|PageInfo)$/.test(each.name))) {
    const own = new Map<string, string[]>();
    function add(tag: string, text: string): void {
      if (text === "" || tags.has(tag)) return;
      const date = XMP_DATE.test(text) ? readDate(text) : undefined;
      if (!own.has(tag)) own.set(tag, []);
      own.get(tag)?.push(date && /Date|When/.test(tag) ? asExifDate(date) : text);
    }
    const element = parseDocument(xml, { xmlMode: true }).children.find(isTag);
    if (element) flatten(element, tagName(name), 0, add);
    for (const [tag, texts] of own) tags.set(tag, texts);
  }
  return tags;
}

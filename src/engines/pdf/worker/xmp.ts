import render from "dom-serializer";
import { type AnyNode, type Element, isTag } from "domhandler";
import { findAll, textContent } from "domutils";
import { escapeUTF8 } from "entities";
import { parseDocument } from "htmlparser2";

// XMP is the XML form of a PDF's metadata. It is also where a file claims to meet a standard, such as PDF/A.

export const XMP_NAMESPACES = {
  dc: "http://purl.org/dc/elements/1.1/",
  fx: "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#",
  pdf: "http://ns.adobe.com/pdf/1.3/",
  pdfaExtension: "http://www.aiim.org/pdfa/ns/extension/",
  pdfaid: "http://www.aiim.org/pdfa/ns/id/",
  pdfuaid: "http://www.aiim.org/pdfua/ns/id/",
  pdfx: "http://ns.adobe.com/pdfx/1.3/",
  xmp: "http://ns.adobe.com/xap/1.0/",
  xmpMM: "http://ns.adobe.com/xap/1.0/mm/",
  xmpRights: "http://ns.adobe.com/xap/1.0/rights/",
} as const;

const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

/** A name such as `dc:title`. A file may use any prefix for the same namespace. */
export type XmpName = `${keyof typeof XMP_NAMESPACES}:${string}`;

export type XmpProperty = {
  namespace: string;
  /** Without its prefix. */
  name: string;
  /** All the text in it. */
  text: string;
  /** The whole element. */
  xml: string;
  /** The namespace of each prefix that `xml` needs from outside itself. */
  prefixes: Record<string, string>;
};

function splitName(name: string): [prefix: string, local: string] {
  const colon = name.indexOf(":");
  return [name.slice(0, Math.max(0, colon)), name.slice(colon + 1)];
}

function namespaceAt(element: Element, prefix: string): string | undefined {
  for (let node: AnyNode | null = element; node && isTag(node); node = node.parent) {
    const namespace = node.attribs[prefix ? `xmlns:${prefix}` : "xmlns"];
    if (namespace !== undefined) return namespace;
  }
  return undefined;
}

function prefixesUsedIn(element: Element): Record<string, string> {
  const names = findAll(() => true, [element]).flatMap(({ name, attribs }) => [name, ...Object.keys(attribs)]);
  const prefixes: Record<string, string> = {};
  for (const prefix of new Set(names.map((name) => splitName(name)[0]))) {
    const namespace = prefix && namespaceAt(element, prefix);
    if (namespace) prefixes[prefix] = namespace;
  }
  return prefixes;
}

/** A property may be written as an attribute or as an element. */
function propertiesOf(description: Element): XmpProperty[] {
  const properties: XmpProperty[] = [];
  for (const [written, text] of Object.entries(description.attribs)) {
    const [prefix, name] = splitName(written);
    const namespace = prefix && namespaceAt(description, prefix);
    if (!namespace || namespace === RDF) continue;
    const xml = `<${written}>${escapeUTF8(text)}</${written}>`;
    properties.push({ namespace, name, text, xml, prefixes: { [prefix]: namespace } });
  }
  for (const element of description.children.filter(isTag)) {
    const [prefix, name] = splitName(element.name);
    const namespace = namespaceAt(element, prefix);
    if (!namespace) continue;
    const xml = render(element, { xmlMode: true, encodeEntities: "utf8" });
    const prefixes = { ...prefixesUsedIn(element), [prefix]: namespace };
    properties.push({ namespace, name, text: textContent(element).trim(), xml, prefixes });
  }
  return properties;
}

function isRdf(element: Element, localName: string): boolean {
  const [prefix, name] = splitName(element.name);
  return name === localName && namespaceAt(element, prefix) === RDF;
}

/** Gives what can be read, which is nothing for text that is not XMP. */
export function readXmp(xmp: string): XmpProperty[] {
  try {
    return findAll((element) => isRdf(element, "RDF"), parseDocument(xmp, { xmlMode: true }).children)
      .slice(0, 1)
      .flatMap((root) => root.children.filter(isTag))
      .flatMap(propertiesOf);
  } catch (error) {
    // Elements that are nested many thousands deep overflow the stack.
    if (error instanceof RangeError) return [];
    throw error;
  }
}

function description(properties: readonly XmpProperty[]): string {
  const prefixes: Record<string, string> = Object.assign({}, ...properties.map((property) => property.prefixes));
  const declarations = Object.entries(prefixes)
    .filter(([prefix]) => prefix !== "rdf")
    .map(([prefix, namespace]) => ` xmlns${prefix && `:${prefix}`}="${escapeUTF8(namespace)}"`);
  const content = properties.map(({ xml }) => xml).join("\n");
  return `<rdf:Description rdf:about=""${declarations.join("")}>${content}</rdf:Description>`;
}

export function writeXmp(properties: readonly XmpProperty[]): string {
  return [
    '<?xpacket begin="\uFEFF" id="W5M0MpCehiHzreSzNTczkc9d"?>',
    `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="${RDF}">`,
    ...[...Map.groupBy(properties, ({ namespace }) => namespace).values()].map(description),
    '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>',
  ].join("\n");
}

function resolveName(written: XmpName): { prefix: string; namespace: string; name: string } {
  const [prefix, name] = splitName(written);
  return { prefix, name, namespace: XMP_NAMESPACES[prefix as keyof typeof XMP_NAMESPACES] };
}

export function isNamed(property: XmpProperty, written: XmpName): boolean {
  const { namespace, name } = resolveName(written);
  return property.namespace === namespace && property.name === name;
}

/** XMP fixes for each property whether it is plain text, text in several languages, a list, or a set without order. */
export type XmpShape = "text" | "translations" | "list" | "set";

export function xmpProperty(
  written: XmpName,
  value: string | readonly string[],
  shape: XmpShape = "text",
): XmpProperty {
  const { prefix, namespace, name } = resolveName(written);
  const texts = [value].flat();
  const text = texts.join(", ");
  const escaped = escapeUTF8(text);
  const content = {
    text: escaped,
    translations: `<rdf:Alt><rdf:li xml:lang="x-default">${escaped}</rdf:li></rdf:Alt>`,
    list: `<rdf:Seq><rdf:li>${escaped}</rdf:li></rdf:Seq>`,
    set: `<rdf:Bag>${texts.map((each) => `<rdf:li>${escapeUTF8(each)}</rdf:li>`).join("")}</rdf:Bag>`,
  }[shape];
  return { namespace, name, text, xml: `<${written}>${content}</${written}>`, prefixes: { [prefix]: namespace } };
}

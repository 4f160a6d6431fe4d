import { escapeUTF8 } from "entities";
import { XMP_NAMESPACES, type XmpProperty } from "../../../worker/xmp";

// PDF/A wants a description of each XMP property that it does not know itself.

const PREFIXES = {
  pdfaExtension: XMP_NAMESPACES.pdfaExtension,
  pdfaSchema: "http://www.aiim.org/pdfa/ns/schema#",
  pdfaProperty: "http://www.aiim.org/pdfa/ns/property#",
};

function record(prefix: string, fields: Record<string, string>): string {
  const written = Object.entries(fields).map(([name, xml]) => `<${prefix}:${name}>${xml}</${prefix}:${name}>`);
  return `<rdf:li rdf:parseType="Resource">${written.join("")}</rdf:li>`;
}

function describeProperty({ namespace, name, text }: XmpProperty): string {
  const isOfUa = namespace === XMP_NAMESPACES.pdfuaid;
  const valueType = isOfUa && name === "part" && /^\d+$/.test(text) ? "Integer" : "Text";
  return record("pdfaProperty", { name, valueType, category: isOfUa ? "internal" : "external", description: name });
}

/** The properties must be plain text, each with its one prefix. */
export function extensionSchemas(properties: readonly XmpProperty[]): XmpProperty[] {
  if (properties.length === 0) return [];
  const schemas = [...Map.groupBy(properties, ({ namespace }) => namespace)].map(([namespace, members]) => {
    const [prefix = ""] = Object.keys(members[0]?.prefixes ?? {});
    const property = `<rdf:Seq>${members.map(describeProperty).join("")}</rdf:Seq>`;
    return record("pdfaSchema", {
      schema: `${prefix} properties`,
      namespaceURI: escapeUTF8(namespace),
      prefix,
      property,
    });
  });
  const xml = `<pdfaExtension:schemas><rdf:Bag>${schemas.join("")}</rdf:Bag></pdfaExtension:schemas>`;
  return [{ namespace: XMP_NAMESPACES.pdfaExtension, name: "schemas", text: "", xml, prefixes: PREFIXES }];
}

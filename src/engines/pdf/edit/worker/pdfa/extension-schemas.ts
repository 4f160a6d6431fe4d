import render from "dom-serializer";
import { isTag } from "domhandler";
import { findOne } from "domutils";
import { escapeUTF8 } from "entities";
import { parseDocument } from "htmlparser2";
import { isNamed, XMP_NAMESPACES, type XmpProperty } from "../../../worker/xmp";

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

/** The properties must be plain text of one namespace, each with its one prefix. */
function describeSchema(namespace: string, members: readonly XmpProperty[]): string {
  const [prefix = ""] = Object.keys(members[0]?.prefixes ?? {});
  const property = `<rdf:Seq>${members.map(describeProperty).join("")}</rdf:Seq>`;
  const schema = namespace === XMP_NAMESPACES.fx ? "Factur-X PDFA Extension Schema" : `${prefix} properties`;
  return record("pdfaSchema", { schema, namespaceURI: escapeUTF8(namespace), prefix, property });
}

function schemaList(schemas: readonly string[], prefixes: Record<string, string> = {}): XmpProperty[] {
  if (schemas.length === 0) return [];
  const xml = `<pdfaExtension:schemas><rdf:Bag>${schemas.join("")}</rdf:Bag></pdfaExtension:schemas>`;
  const namespace = XMP_NAMESPACES.pdfaExtension;
  return [{ namespace, name: "schemas", text: "", xml, prefixes: { ...prefixes, ...PREFIXES } }];
}

export function extensionSchemas(properties: readonly XmpProperty[]): XmpProperty[] {
  const byNamespace = Map.groupBy(properties, ({ namespace }) => namespace);
  return schemaList([...byNamespace].map(([namespace, members]) => describeSchema(namespace, members)));
}

function schemasIn({ xml }: XmpProperty): string[] {
  const bag = findOne(({ name }) => name.endsWith(":Bag"), parseDocument(xml, { xmlMode: true }).children);
  return (bag?.children ?? []).filter(isTag).map((each) => render(each, { xmlMode: true, encodeEntities: "utf8" }));
}

/** What a schema describes already must stay, since the XMP of a picture may rely on it. */
function extended(schema: string, members: readonly XmpProperty[]): string {
  const isNew = ({ name }: XmpProperty): boolean =>
    !schema.includes(`:name>${name}<`) && !schema.includes(`:name="${name}"`);
  const added = members.filter(isNew).map(describeProperty).join("");
  const startOfList = /(<pdfaSchema:property\b[^>]*>\s*<\w+:Seq\b[^>/]*>)/;
  if (startOfList.test(schema)) return schema.replace(startOfList, (start) => start + added);
  return members[0] ? describeSchema(members[0].namespace, members) : schema;
}

/** Completes the description of one namespace, and leaves those of the others as they are. */
export function withSchemaFor(xmp: readonly XmpProperty[], namespace: string): XmpProperty[] {
  const members = xmp.filter((property) => property.namespace === namespace);
  if (members.length === 0) return [...xmp];
  const lists = xmp.filter((property) => isNamed(property, "pdfaExtension:schemas"));
  const old = lists.flatMap(schemasIn);
  const schemas = old.some((schema) => schema.includes(namespace))
    ? old.map((schema) => (schema.includes(namespace) ? extended(schema, members) : schema))
    : [...old, describeSchema(namespace, members)];
  const prefixes = Object.assign({}, ...lists.map((list) => list.prefixes));
  return [...xmp.filter((property) => !lists.includes(property)), ...schemaList(schemas, prefixes)];
}

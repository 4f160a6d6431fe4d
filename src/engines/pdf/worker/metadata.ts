import { isReference, type Objects } from "./objects";

const PDFA_NAMESPACE = "http://www.aiim.org/pdfa/ns/id/";

/** The keys under which any object may hold XMP or an editor's private data. */
export const PRIVATE_DATA = ["/Metadata", "/PieceInfo"];
/** The keys of a comment's author and dates. */
export const COMMENT_METADATA = ["/T", "/M", "/CreationDate"];

/** The smallest XMP that makes the same PDF/A claim, or undefined when there is none. */
export function pdfaClaim(xmp: string): string | undefined {
  const prefix = /xmlns:(\w+)\s*=\s*["']http:\/\/www\.aiim\.org\/pdfa\/ns\/id\//.exec(xmp)?.[1];
  const fields = ["part", "conformance", "rev"].flatMap((name) => {
    const value = new RegExp(`${prefix}:${name}(?:\\s*=\\s*["']|(?:\\s[^<>]*)?>)\\s*(\\w{1,4})`).exec(xmp)?.[1];
    return value ? [`<pdfaid:${name}>${value}</pdfaid:${name}>`] : [];
  });
  if (!prefix || fields.length === 0) return undefined;
  return [
    '<?xpacket begin="\uFEFF" id="W5M0MpCehiHzreSzNTczkc9d"?>',
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">',
    `<rdf:Description rdf:about="" xmlns:pdfaid="${PDFA_NAMESPACE}">${fields.join("")}</rdf:Description>`,
    '</rdf:RDF></x:xmpmeta><?xpacket end="w"?>',
  ].join("\n");
}

/** Unlinks the metadata: qpdf writes only what is still linked, and only the last revision. */
export function stripMetadata(objects: Objects, claim: string | undefined): void {
  const xmp = objects.catalog["/Metadata"];
  delete objects.trailer["/Info"];
  objects.eachDict((dict) => {
    for (const key of PRIVATE_DATA) delete dict[key];
    // /T is the author of a comment, but the name of a form field.
    const isComment = dict["/Rect"] && dict["/Subtype"] && objects.resolve(dict["/Subtype"]) !== "/Widget";
    if (isComment) for (const key of COMMENT_METADATA) delete dict[key];
  });
  if (!claim || !isReference(xmp)) return;
  const dict = { "/Type": "/Metadata", "/Subtype": "/XML" };
  objects.replace(xmp, { stream: { dict, data: Buffer.from(claim).toString("base64") } });
  objects.catalog["/Metadata"] = xmp;
}

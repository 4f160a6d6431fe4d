import { isPdfuaClaim, pdfaPart } from "../../../worker/claims";
import { textOf } from "../../../worker/strings";
import { isNamed, readXmp, XMP_NAMESPACES, type XmpProperty, xmpProperty } from "../../../worker/xmp";
import { setXmp, xmpOf } from "../document-xmp";
import type { EditedPdf } from "../edited-pdf";

/** PDF/A wants a description of each namespace that it does not know, and PDF/UA's is one. */
function describingPdfua(): XmpProperty[] {
  return readXmp(`<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:pdfaExtension="${XMP_NAMESPACES.pdfaExtension}"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#" xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>PDF/UA identification</pdfaSchema:schema>
<pdfaSchema:namespaceURI>${XMP_NAMESPACES.pdfuaid}</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>pdfuaid</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq><rdf:li rdf:parseType="Resource">
<pdfaProperty:name>part</pdfaProperty:name>
<pdfaProperty:valueType>Integer</pdfaProperty:valueType>
<pdfaProperty:category>internal</pdfaProperty:category>
<pdfaProperty:description>The part of ISO 14289 that the file meets</pdfaProperty:description>
</rdf:li></rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description></rdf:RDF>`);
}

/** LibreOffice claims PDF/UA whenever it is asked to, so its own claim is always replaced. */
export async function setPdfuaClaim(pdf: EditedPdf, conforms: boolean): Promise<void> {
  const { catalog, dict, trailer } = pdf.objects;
  const xmp = (await xmpOf(pdf)).filter((property) => !isPdfuaClaim(property));
  if (!xmp.some((property) => isNamed(property, "dc:title"))) {
    xmp.push(xmpProperty("dc:title", textOf(dict(trailer["/Info"])?.["/Title"]), "translations"));
  }
  if (conforms) xmp.push(xmpProperty("pdfuaid:part", "1"));
  const isDescribed = xmp.some(({ text }) => text.includes(XMP_NAMESPACES.pdfuaid));
  if (conforms && pdfaPart(xmp) && !isDescribed) xmp.push(...describingPdfua());
  await setXmp(pdf, xmp);
  catalog["/ViewerPreferences"] = { ...dict(catalog["/ViewerPreferences"]), "/DisplayDocTitle": true };
}

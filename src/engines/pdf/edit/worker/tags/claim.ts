import { isPdfuaClaim, pdfaPart } from "../../../worker/claims";
import { textOf } from "../../../worker/strings";
import { isNamed, XMP_NAMESPACES, xmpProperty } from "../../../worker/xmp";
import { setXmp, xmpOf } from "../document-xmp";
import type { EditedPdf } from "../edited-pdf";
import { withSchemaFor } from "../pdfa/extension-schemas";

/** LibreOffice claims PDF/UA whenever it is asked to, so its own claim is always replaced. */
export async function setPdfuaClaim(pdf: EditedPdf, conforms: boolean): Promise<void> {
  const { catalog, dict, trailer } = pdf.objects;
  const xmp = (await xmpOf(pdf)).filter((property) => !isPdfuaClaim(property));
  if (!xmp.some((property) => isNamed(property, "dc:title"))) {
    xmp.push(xmpProperty("dc:title", textOf(dict(trailer["/Info"])?.["/Title"]), "translations"));
  }
  if (conforms) xmp.push(xmpProperty("pdfuaid:part", "1"));
  await setXmp(pdf, pdfaPart(xmp) ? withSchemaFor(xmp, XMP_NAMESPACES.pdfuaid) : xmp);
  catalog["/ViewerPreferences"] = { ...dict(catalog["/ViewerPreferences"]), "/DisplayDocTitle": true };
}

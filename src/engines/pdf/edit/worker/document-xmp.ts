import { isPdfaClaim, isPdfuaClaim } from "../../worker/claims";
import { XMP_STREAM } from "../../worker/metadata";
import { readXmp, writeXmp, type XmpProperty } from "../../worker/xmp";
import type { EditContext } from "./edit";
import type { EditedPdf } from "./edited-pdf";

export async function xmpOf(pdf: EditedPdf): Promise<XmpProperty[]> {
  const data = await pdf.streamData(pdf.objects.catalog["/Metadata"]);
  return readXmp(data?.toString() ?? "");
}

export async function setXmp(pdf: EditedPdf, xmp: readonly XmpProperty[]): Promise<void> {
  const { catalog } = pdf.objects;
  if (xmp.length === 0) delete catalog["/Metadata"];
  else catalog["/Metadata"] = await pdf.addStream({ ...XMP_STREAM }, Buffer.from(writeXmp(xmp)));
}

/** Returns whether the file made the claim. */
export async function removeClaim(pdf: EditedPdf, isClaim: (property: XmpProperty) => boolean): Promise<boolean> {
  const xmp = await xmpOf(pdf);
  const others = xmp.filter((property) => !isClaim(property));
  if (others.length < xmp.length) await setXmp(pdf, others);
  return others.length < xmp.length;
}

/** Does nothing to a file that makes no such claim. `reason` completes "…, so the result is no longer PDF/A." */
export async function dropPdfaClaim(pdf: EditedPdf, context: EditContext, reason: string): Promise<void> {
  if (await removeClaim(pdf, isPdfaClaim)) context.warn("pdfa_dropped", `${reason}, so the result is no longer PDF/A.`);
}

/** As `dropPdfaClaim`. */
export async function dropPdfuaClaim(pdf: EditedPdf, context: EditContext, reason: string): Promise<void> {
  if (await removeClaim(pdf, isPdfuaClaim)) {
    context.warn("pdfua_dropped", `${reason}, so the result is no longer PDF/UA.`);
  }
}

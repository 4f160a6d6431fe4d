import { isPdfaClaim, pdfaPart } from "../../worker/claims";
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

/** Does nothing to a file that makes no such claim. `reason` completes "…, so the result is no longer PDF/A." */
export async function dropPdfaClaim(pdf: EditedPdf, context: EditContext, reason: string): Promise<void> {
  const xmp = await xmpOf(pdf);
  if (pdfaPart(xmp) === undefined) return;
  await setXmp(
    pdf,
    xmp.filter((property) => !isPdfaClaim(property)),
  );
  context.warn("pdfa_dropped", `${reason}, so the result is no longer PDF/A.`);
}

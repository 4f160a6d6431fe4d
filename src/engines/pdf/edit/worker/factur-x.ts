import type { MAKE_INVOICE } from "../../../../catalog/operations/pdf-edits";
import { INVOICE_PROFILES } from "../../../../catalog/options/invoices";
import { ConvertdError } from "../../../../core/errors";
import { quoted } from "../../../../core/spelling";
import { attachmentName, listAttachments, setAttachments } from "../../worker/attachments";
import { isInvoiceClaim, pdfaPart } from "../../worker/claims";
import type { Objects, Value } from "../../worker/objects";
import { XMP_NAMESPACES, xmpProperty } from "../../worker/xmp";
import { addSpecification } from "./attach";
import { setXmp, xmpOf } from "./document-xmp";
import type { Asset, Edit, EditContext } from "./edit";
import { makePdfa } from "./pdfa";
import { withSchemaFor } from "./pdfa/extension-schemas";

// A Factur-X or ZUGFeRD invoice is a PDF/A-3 file with the invoice attached as XML, and XMP that points to it.

const XML_NAME = "factur-x.xml";
/** The names under which any version of the standard keeps its XML. */
const INVOICE_NAMES = /^(factur-x|zugferd-invoice|xrechnung|order-x)\.xml$/i;
const INVOICE_ROOTS = ["CrossIndustryInvoice", "SCRDMCCBDACIOMessageStructure"];
const BYTES_BEFORE_ROOT = 256 * 1024;

/** Looks only at the root element. Whether the invoice follows its profile is for an invoice validator to say. */
async function checkXml({ path, name }: Asset, context: EditContext): Promise<void> {
  const start = await Bun.file(path).slice(0, BYTES_BEFORE_ROOT).text();
  const bare = start.replace(/<\?.*?(\?>|$)|<!--.*?(-->|$)|<!DOCTYPE[^>]*>?/gs, "");
  const root = /^\s*<(?:[\w.-]+:)?([\w.-]+)/.exec(bare)?.[1];
  if (!root) {
    throw new ConvertdError("unsupported_input", `The invoice ${quoted(name)} is not XML in UTF-8.`, { field: "xml" });
  }
  if (INVOICE_ROOTS.includes(root)) return;
  const message = `The root of ${quoted(name)} is ${quoted(root)}, where readers of invoices expect CrossIndustryInvoice.`;
  context.warn("not_an_invoice", message);
}

/** A document is one invoice, so an earlier one goes. */
function replaceInvoice(objects: Objects, specification: Value): void {
  const all = listAttachments(objects);
  const isInvoice = (each: (typeof all)[number]): boolean =>
    [each.key, attachmentName(objects, each)].some((name) => INVOICE_NAMES.test(name));
  setAttachments(objects, [...all.filter((each) => !isInvoice(each)), { key: XML_NAME, specification }]);
  const associated = objects.list(objects.catalog["/AF"]);
  objects.catalog["/AF"] = [
    ...associated.filter((each) => !isInvoice({ key: "", specification: each })),
    specification,
  ];
}

export const makeInvoice: Edit<typeof MAKE_INVOICE> = async (pdf, { profile, document_type, version }, context) => {
  const [xml] = context.assets;
  if (!xml) throw new Error("An invoice needs its XML.");
  await checkXml(xml, context);
  if (pdfaPart(await xmpOf(pdf)) !== "3") await makePdfa(pdf, { level: "3b" }, context);
  const details = { mime_type: "text/xml", relationship: "alternative" } as const;
  replaceInvoice(pdf.objects, addSpecification(pdf, xml, XML_NAME, details));
  const xmp = [
    ...(await xmpOf(pdf)).filter((property) => !isInvoiceClaim(property)),
    xmpProperty("fx:DocumentType", document_type.toUpperCase()),
    xmpProperty("fx:DocumentFileName", XML_NAME),
    xmpProperty("fx:Version", version),
    xmpProperty("fx:ConformanceLevel", INVOICE_PROFILES[profile]),
  ];
  await setXmp(pdf, withSchemaFor(xmp, XMP_NAMESPACES.fx));
};

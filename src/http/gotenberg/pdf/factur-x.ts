import { INVOICE_PROFILES } from "../../../catalog/options/invoices";
import { readChoice, readText, refuse } from "../fields";
import { filesOfPart } from "../files";
import { type Form, from, type OrderFile, type OrderStep, type Route, step } from "../route";
import { conformanceSteps, refuseWhatPdfaForbids } from "./conformance";
import { onEachPdf } from "./each-pdf";

const TYPES = ["INVOICE", "ORDER", "ORDER_RESPONSE", "ORDER_CHANGE"];

/** The folder keeps it apart from the form's other files. */
const ASSET_NAME = "facturxXml/factur-x.xml";

export function invoiceOf(form: Form): { steps: OrderStep[]; assets: OrderFile[] } {
  const file = filesOfPart(form, "facturxXml").at(-1);
  const level = readChoice(form, "facturxConformanceLevel", Object.values(INVOICE_PROFILES));
  const type = readChoice(form, "facturxDocumentType", TYPES);
  if (!file && !level) return { steps: [], assets: [] };
  if (!file) refuse("facturxXml", "is required with facturxConformanceLevel");
  if (!level) refuse("facturxConformanceLevel", "is required with facturxXml");
  const [profile] = Object.entries(INVOICE_PROFILES).find(([, spelling]) => spelling === level) ?? [];
  const options = {
    xml: from("facturxXml", ASSET_NAME),
    profile: from("facturxConformanceLevel", profile),
    document_type: from("facturxDocumentType", type),
    version: from("facturxVersion", readText(form, "facturxVersion")),
  };
  return { steps: [step("factur_x", options, "facturxXml")], assets: [{ file, name: ASSET_NAME }] };
}

export const FACTUR_X_ROUTE: Route = {
  path: "/forms/pdfengines/factur-x",
  order(form) {
    const { steps, assets } = invoiceOf(form);
    if (steps.length === 0) refuse("facturxXml", "is required, and so is facturxConformanceLevel");
    refuseWhatPdfaForbids(form);
    return onEachPdf(form, [...conformanceSteps(form), ...steps], assets);
  },
};

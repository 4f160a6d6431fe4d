import { option } from "./spec";

/** Each profile, as an invoice's XMP spells it. */
export const INVOICE_PROFILES = {
  minimum: "MINIMUM",
  basic_wl: "BASIC WL",
  basic: "BASIC",
  en16931: "EN 16931",
  extended: "EXTENDED",
  xrechnung: "XRECHNUNG",
} as const;

export const INVOICE_XML = option({
  key: "xml",
  label: "Invoice",
  group: "Invoice",
  help: "The name of the asset that holds the invoice as XML. It is attached as factur-x.xml.",
  type: "string",
  required: true,
  check: (value) => (value === "" ? "the name of an asset" : undefined),
  assetNames: (value) => [value],
});

export const INVOICE_PROFILE = option({
  key: "profile",
  label: "Profile",
  group: "Invoice",
  help: "The profile that the XML follows.",
  type: "enum",
  values: ["minimum", "basic_wl", "basic", "en16931", "extended", "xrechnung"],
  required: true,
});

export const INVOICE_TYPE = option({
  key: "document_type",
  label: "Type",
  group: "Invoice",
  help: "What kind of document the XML is.",
  type: "enum",
  values: ["invoice", "order", "order_response", "order_change"],
  default: "invoice",
});

export const INVOICE_VERSION = option({
  key: "version",
  label: "Version",
  group: "Invoice",
  help: "The version of the standard that the PDF states.",
  type: "string",
  default: "1.0",
  check: (value) => (/^[\w.-]{1,20}$/.test(value) ? undefined : "a version, such as 1.0"),
});

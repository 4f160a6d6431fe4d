import type { EngineWarning } from "../../../core/warnings";
import { isNamed, XMP_NAMESPACES, type XmpProperty, xmpProperty } from "./xmp";

// A claim is the part of a PDF's XMP that says which standard the file meets.

/** Factur-X, Order-X and every version of ZUGFeRD. */
const INVOICE_NAMESPACE = /^urn:(factur-x|zugferd|ferd):/;

export const isPdfaClaim = ({ namespace }: XmpProperty): boolean => namespace === XMP_NAMESPACES.pdfaid;

export const isPdfuaClaim = ({ namespace }: XmpProperty): boolean => namespace === XMP_NAMESPACES.pdfuaid;

export const isInvoiceClaim = ({ namespace }: XmpProperty): boolean => INVOICE_NAMESPACE.test(namespace);

/** The part of PDF/A that a file claims, such as "2". */
export function pdfaPart(xmp: readonly XmpProperty[]): string | undefined {
  return xmp.find((property) => isNamed(property, "pdfaid:part"))?.text;
}

/** The least that makes the same PDF/A claim. */
export function pdfaClaim(xmp: readonly XmpProperty[]): XmpProperty[] {
  return ["part", "conformance", "rev"].flatMap((name) => {
    const value = xmp.find((property) => isNamed(property, `pdfaid:${name}`))?.text ?? "";
    return /^\w{1,4}$/.test(value) ? [xmpProperty(`pdfaid:${name}`, value)] : [];
  });
}

/** All that a file claims, with what those standards ask of its XMP. This stays when metadata is removed. */
export function claimsIn(xmp: readonly XmpProperty[]): XmpProperty[] {
  const further = xmp.filter((property) => isPdfuaClaim(property) || isInvoiceClaim(property));
  const needsTitle = further.some(isPdfuaClaim);
  const title = xmp.filter((property) => needsTitle && isNamed(property, "dc:title"));
  // PDF/A wants a description of each namespace that it does not know.
  const schemas = xmp.filter(({ namespace }) => further.length > 0 && namespace === XMP_NAMESPACES.pdfaExtension);
  return [...pdfaClaim(xmp), ...further, ...title, ...schemas];
}

/** Some pages alone may begin below the first level of headings, or hold a table without its header. */
export const PDFUA_DROPPED_WITH_PAGES: EngineWarning = {
  code: "pdfua_dropped",
  message: "The input was PDF/UA. Its pages keep their tags, but the result no longer claims that standard.",
};

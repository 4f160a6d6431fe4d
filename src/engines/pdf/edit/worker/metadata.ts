import type { SET_METADATA } from "../../../../catalog/operations/pdf-edits";
import { asInfoDate, asXmpDate, readDate } from "../../../../catalog/pdf-dates";
import {
  type GivenProperty,
  givenProperties,
  KNOWN_PROPERTIES,
  type KnownProperty,
} from "../../../../catalog/pdf-metadata";
import { pdfaPart } from "../../worker/claims";
import type { Dict } from "../../worker/objects";
import { asText } from "../../worker/strings";
import { isNamed, XMP_NAMESPACES, type XmpName, type XmpProperty, xmpProperty } from "../../worker/xmp";
import { dropPdfuaClaim, setXmp, xmpOf } from "./document-xmp";
import type { Edit } from "./edit";
import type { EditedPdf } from "./edited-pdf";
import { withSchemaFor } from "./pdfa/extension-schemas";

// A PDF may hold a property twice, in its information dictionary and in its XMP. The two must agree.

const XML_NAME = /^[a-z_]/i;

/** PDF/A does not allow these, or wants them true to the file. */
const NOT_IN_PDFA: readonly XmpName[] = ["pdf:CreationDate", "pdf:ModDate", "pdf:Trapped", "pdf:PDFVersion"];

/** The value of a property in each of its two places. */
function writtenForms({ form, xmp }: KnownProperty, texts: string[]): { info: string; xmp: XmpProperty } {
  const text = texts.join(", ");
  const date = form === "date" ? readDate(text) : undefined;
  if (date) return { info: asText(asInfoDate(date)), xmp: xmpProperty(xmp, asXmpDate(date)) };
  if (form === "boolean" || form === "trapped") {
    const word = text.charAt(0).toUpperCase() + text.slice(1).toLowerCase();
    return { info: `/${word}`, xmp: xmpProperty(xmp, word) };
  }
  if (form === "set" || form === "language") return { info: asText(text), xmp: xmpProperty(xmp, texts, "set") };
  return { info: asText(text), xmp: xmpProperty(xmp, text, form === "date" ? "text" : form) };
}

/** The places in the XMP that would contradict a new value. */
function outdatedBy({ xmp }: KnownProperty): XmpName[] {
  const echoes = Object.values(KNOWN_PROPERTIES).flatMap((other) => (other.xmp === xmp ? (other.echo ?? []) : []));
  // Some viewers show this list in place of the keywords, or after them.
  return [xmp, ...echoes, ...(xmp === "pdf:Keywords" ? (["dc:subject"] as const) : [])];
}

/** Changes `info`, and returns the new XMP. */
function setProperty(info: Dict, xmp: XmpProperty[], { name, known, texts }: GivenProperty): XmpProperty[] {
  // Acrobat keeps a custom property in these two places.
  const place = known ?? { info: `/${name}`, xmp: `pdfx:${name}` };
  const outdated = outdatedBy(place);
  const others = xmp.filter((other) => !outdated.some((each) => isNamed(other, each)));
  if (place.info) delete info[place.info];
  if (texts.length === 0) return others;
  const written = writtenForms(place, texts);
  if (place.info) info[place.info] = written.info;
  if (!XML_NAME.test(name)) return others;
  const echo = place.echo ? [xmpProperty(place.echo, written.xmp.text)] : [];
  return [...others, written.xmp, ...echo];
}

/** Keeps a PDF/A file valid. */
export async function setProperties(pdf: EditedPdf, properties: readonly GivenProperty[]): Promise<void> {
  const { objects } = pdf;
  const info = { ...objects.dict(objects.trailer["/Info"]) };
  const before = await xmpOf(pdf);
  let xmp = properties.reduce((sofar, property) => setProperty(info, sofar, property), before);
  const language = properties.findLast(({ name }) => name === "Language")?.texts;
  if (language?.[0]) objects.catalog["/Lang"] = asText(language[0]);
  else if (language) delete objects.catalog["/Lang"];
  if (pdfaPart(xmp)) {
    xmp = xmp.filter((each) => before.includes(each) || !NOT_IN_PDFA.some((name) => isNamed(each, name)));
    if (properties.some(({ known }) => !known)) xmp = withSchemaFor(xmp, XMP_NAMESPACES.pdfx);
  }
  // PDF/A-4 keeps its properties in the XMP alone.
  if (pdfaPart(xmp) !== "4") objects.trailer["/Info"] = objects.add({ value: info });
  await setXmp(pdf, xmp);
}

export const setMetadata: Edit<typeof SET_METADATA> = async (pdf, { properties = "{}", ...named }, context) => {
  const given = [...givenProperties(JSON.parse(properties)), ...givenProperties(named)];
  await setProperties(pdf, given);
  const isBlank = (name: string): boolean =>
    given
      .findLast((each) => each.name === name)
      ?.texts.join("")
      .trim() === "";
  if (isBlank("Title") || isBlank("Language")) {
    await dropPdfuaClaim(pdf, context, "PDF/UA needs a title and a language");
  }
};

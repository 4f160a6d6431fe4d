import type { SET_METADATA } from "../../../../catalog/operations/pdf-edits";
import type { Dict } from "../../worker/objects";
import { asText } from "../../worker/strings";
import { isNamed, type XmpName, type XmpShape, xmpProperty } from "../../worker/xmp";
import { dropPdfuaClaim, setXmp, xmpOf } from "./document-xmp";
import type { Edit } from "./edit";

/** A PDF may hold each of these twice, in its information dictionary and in its XMP. The two must agree. */
export const PROPERTIES = [
  { option: "title", info: "/Title", xmp: "dc:title", shape: "translations" },
  { option: "author", info: "/Author", xmp: "dc:creator", shape: "list" },
  { option: "subject", info: "/Subject", xmp: "dc:description", shape: "translations" },
  { option: "keywords", info: "/Keywords", xmp: "pdf:Keywords", shape: "text" },
] as const satisfies readonly { option: string; info: string; xmp: XmpName; shape: XmpShape }[];

function setOrRemove(dict: Dict, key: string, text: string): void {
  if (text === "") delete dict[key];
  else dict[key] = asText(text);
}

export const setMetadata: Edit<typeof SET_METADATA> = async (pdf, options, context) => {
  const { objects } = pdf;
  const info = { ...objects.dict(objects.trailer["/Info"]) };
  let xmp = await xmpOf(pdf);
  for (const property of PROPERTIES) {
    const text = options[property.option];
    if (text === undefined) continue;
    setOrRemove(info, property.info, text);
    xmp = xmp.filter((other) => !isNamed(other, property.xmp));
    if (text !== "") xmp.push(xmpProperty(property.xmp, text, property.shape));
  }
  // Some viewers show this list in place of the keywords, or after them.
  if (options.keywords !== undefined) xmp = xmp.filter((other) => !isNamed(other, "dc:subject"));
  if (options.language !== undefined) {
    setOrRemove(objects.catalog, "/Lang", options.language);
    xmp = xmp.filter((other) => !isNamed(other, "dc:language"));
  }
  objects.trailer["/Info"] = objects.add({ value: info });
  await setXmp(pdf, xmp);
  if (options.title?.trim() === "" || options.language === "") {
    await dropPdfuaClaim(pdf, context, "PDF/UA needs a title and a language");
  }
};

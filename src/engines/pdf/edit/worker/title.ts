import { decodeXML } from "entities";
import { baseName } from "../../../../catalog/file-names";
import { splitExtension } from "../../../../catalog/formats";
import { textOf } from "../../worker/strings";
import { isNamed } from "../../worker/xmp";
import { xmpOf } from "./document-xmp";
import type { EditedPdf } from "./edited-pdf";

const printable = (text: string): string => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]+/gu, " ").trim();

/** "" for a PDF that has none. */
export async function titleOf(pdf: EditedPdf): Promise<string> {
  const { dict, resolve, trailer } = pdf.objects;
  const stated = printable(textOf(resolve(dict(trailer["/Info"])?.["/Title"])));
  const xml = (await xmpOf(pdf)).find((property) => isNamed(property, "dc:title"))?.xml ?? "";
  // The XMP may have it in several languages, the usual one first.
  return stated || printable(decodeXML(/>\s*([^\s<][^<]*)</.exec(xml)?.[1] ?? ""));
}

/** What stands in for a missing title. */
export function titleFromName(fileName: string): string {
  return printable(splitExtension(baseName(fileName)).stem || fileName) || "Untitled";
}

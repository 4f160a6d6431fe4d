import { join } from "node:path";
import type { EngineWarning } from "../../../core/warnings";
import { PdfReader } from "./assemble/reader";
import { type Dict, IrregularPdf, isString, textOf } from "./assemble/syntax";
import { readEntries } from "./assemble/trees";
import { qpdf } from "./qpdf";

// The catalog is the root of a PDF. It says whether the pages are the document, or only stand in for it.

export type CatalogFindings = { placeholder?: EngineWarning; hasFields: boolean };

const MOST_NAMES_SHOWN = 10;
const LONGEST_NAME = 80;

const catalogOf = (pdf: PdfReader): Dict => pdf.dict(pdf.trailer["/Root"]) ?? {};

function hasFields(pdf: PdfReader): boolean {
  return pdf.list(pdf.dict(catalogOf(pdf)["/AcroForm"])?.["/Fields"]).length > 0;
}

/** A static XFA form has real pages with ordinary fields. A dynamic one is laid out by the viewer. */
function isDynamicXfa(pdf: PdfReader, pageCount: number): boolean {
  const catalog = catalogOf(pdf);
  if (!pdf.resolve(pdf.dict(catalog["/AcroForm"])?.["/XFA"])) return false;
  return pdf.resolve(catalog["/NeedsRendering"]) === "true" || (pageCount === 1 && !hasFields(pdf));
}

function portfolioDocuments(pdf: PdfReader): string[] {
  const catalog = catalogOf(pdf);
  if (!pdf.dict(catalog["/Collection"])) return [];
  const files = readEntries(pdf, pdf.dict(catalog["/Names"])?.["/EmbeddedFiles"], "/Names");
  return [...files].map(([key, file]) => {
    const name = pdf.resolve(pdf.dict(file)?.["/UF"] ?? pdf.dict(file)?.["/F"]);
    return textOf(isString(name) ? name : key).slice(0, LONGEST_NAME);
  });
}

/** The warning for a PDF whose pages only stand in for its content. */
export function placeholderWarning(pdf: PdfReader, pageCount: number): EngineWarning | undefined {
  const code = "placeholder_pages";
  if (isDynamicXfa(pdf, pageCount)) {
    const found = "The PDF is a dynamic XFA form, and only the placeholder page that stands in for it could be used.";
    return { code, message: `${found} Print the form to PDF in Adobe Reader, and send that.` };
  }
  const documents = portfolioDocuments(pdf);
  if (documents.length === 0) return undefined;
  const names = documents.slice(0, MOST_NAMES_SHOWN).map((name) => JSON.stringify(name));
  if (documents.length > names.length) names.push(`and ${documents.length - names.length} more`);
  const found = "The PDF is a portfolio, and only its cover could be used.";
  return { code, message: `${found} Save its documents and send them separately: ${names.join(", ")}.` };
}

/** Reads a few objects of an unencrypted PDF. qpdf first rewrites a file that departs from the standard. */
async function peek<Result>(path: string, folder: string, read: (pdf: PdfReader) => Result): Promise<Result> {
  function readFrom(file: string): Result {
    using pdf = new PdfReader(file, { onDemand: true });
    return read(pdf);
  }
  try {
    return readFrom(path);
  } catch (error) {
    if (!(error instanceof IrregularPdf)) throw error;
    const outputFile = join(folder, "regular.pdf");
    await qpdf({ inputFile: path, outputFile, objectStreams: "disable", streamData: "preserve" });
    return readFrom(outputFile);
  }
}

export async function readCatalog(path: string, folder: string, pageCount: number): Promise<CatalogFindings> {
  try {
    return await peek(path, folder, (pdf) => ({
      placeholder: placeholderWarning(pdf, pageCount),
      hasFields: hasFields(pdf),
    }));
  } catch (error) {
    // qpdf and poppler may still read such a file, so it is not refused here.
    if (error instanceof IrregularPdf) return { hasFields: false };
    throw error;
  }
}

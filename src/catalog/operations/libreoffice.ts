import { FORMATS, type FormatId } from "../formats";
import { SHOWN_ONLY } from "../options/extract";
import * as office from "../options/office";
import { ONE_PAGE, PDFA } from "../options/pages";
import { EVERY_SHEET, FIT_WIDTH, SHEET } from "../options/sheets";
import { targetOption } from "../options/spec";
import { ENCODING } from "../options/text";
import { operation, type Requirement } from "./operation";

/** LibreOffice is split into packages, and each kind of document needs its own. */
const PARTS: Record<string, string[]> = {
  text: ["writer"],
  sheet: ["calc"],
  slides: ["impress"],
  drawing: ["draw"],
  pdf: ["writer", "draw"],
};

const DBASE_DRIVER: Requirement = {
  id: "libreoffice-dbase",
  package: "libreoffice-base-drivers",
  adds: "dBASE tables",
};

export function officeRequirements(input: FormatId | undefined): Requirement[] {
  const parts = (input && PARTS[FORMATS[input].kind]) ?? [];
  return [
    ...parts.map((part) => ({ id: `libreoffice-${part}`, package: `libreoffice-${part}` })),
    ...(input === "dbf" ? [DBASE_DRIVER] : []),
    { id: "libreoffice-uno", package: "python3-uno" },
  ];
}

/**
 * Loads a document and saves it in another format. Plain text, Markdown, HTML and CSV must be prepared first.
 * An HTML page is followed by the pictures that it links to.
 */
export const EXPORT_DOCUMENT = operation({
  id: "libreoffice.export",
  family: "document",
  options: [
    targetOption(["pdf", "docx", "odt", "rtf", "txt", "html", "epub", "xlsx", "ods", "fods", "pptx", "odp"]),
    PDFA,
    ...office.PRINTING_OPTIONS,
    FIT_WIDTH,
    SHEET,
    EVERY_SHEET,
    SHOWN_ONLY,
    ENCODING,
  ],
  produces: (_, { to }) => to,
  needs: officeRequirements,
});

/** Loads a document and saves one of its pages as a PDF: the first of the range. */
export const EXPORT_ONE_PAGE = operation({
  id: "libreoffice.export_page",
  family: "document",
  options: [ONE_PAGE, office.HIDDEN_SLIDES, office.UPDATE_INDEXES, FIT_WIDTH, ENCODING],
  produces: () => "pdf",
  needs: officeRequirements,
});

export const LIBREOFFICE_OPERATIONS = [EXPORT_DOCUMENT, EXPORT_ONE_PAGE] as const;

import {
  DOCUMENT_KINDS,
  type DocumentKind,
  FORMATS,
  type FormatId,
  isOfKind,
  type OfficeNames,
} from "../../catalog/formats";
import { ConvertdError } from "../../core/errors";

/** How LibreOffice loads a format. All of it comes from the format's record. */
export type OfficeFormat = Pick<
  OfficeNames,
  "container" | "lockable" | "olderImportFilter" | "filterOptions" | "ifUnreadable"
> & {
  id: FormatId;
  kind: DocumentKind;
  /** Left to choose a filter itself, LibreOffice would convert a damaged file as plain text. */
  importFilter: string;
  /** Whether an earlier stage wrote the file. */
  prepared: boolean;
};

export function officeNamesOf(id: FormatId): OfficeNames | undefined {
  return isOfKind(id, ...DOCUMENT_KINDS) ? FORMATS[id].office : undefined;
}

/** Undefined if LibreOffice may not be given such a file. */
export function loadableFormat(id: FormatId, madeHere: boolean): OfficeFormat | undefined {
  if (id === "pdf") {
    const { importFilter } = FORMATS.pdf;
    return { id, kind: "text", importFilter, container: "other", lockable: false, prepared: true };
  }
  if (!isOfKind(id, ...DOCUMENT_KINDS)) return undefined;
  const { kind, office } = FORMATS[id];
  const preparedFilter = madeHere ? office.preparedImportFilter : undefined;
  const importFilter = preparedFilter ?? office.importFilter;
  return importFilter ? { ...office, id, kind, importFilter, prepared: preparedFilter !== undefined } : undefined;
}

export function exportFilter(kind: DocumentKind, target: FormatId): string {
  const filters = target === "pdf" ? FORMATS.pdf.exportFilters : officeNamesOf(target)?.exportFilter;
  const filter = typeof filters === "string" ? filters : filters?.[kind];
  if (!filter) throw new ConvertdError("unsupported_input", `This document cannot be saved as ${target}.`);
  return filter;
}

import type { SheetFormat } from "./record";

export const SHEET_FORMATS = {
  xlsx: {
    kind: "sheet",
    label: "Excel workbook",
    mime: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    aliases: [
      "application/vnd.openxmlformats-officedocument.spreadsheetml.template",
      "application/vnd.ms-excel.sheet.macroenabled.12",
      "application/vnd.ms-excel.template.macroenabled.12",
      "application/wps-office.xlsx",
    ],
    extensions: ["xlsx"],
    signature: { by: "ooxml-part", part: /^xl\/workbook\.xml$/ },
    office: {
      importFilter: "Calc MS Excel 2007 XML",
      exportFilter: "Calc MS Excel 2007 XML",
      container: "ooxml",
      lockable: true,
    },
  },
  xls: {
    kind: "sheet",
    label: "Excel 97-2003 workbook",
    mime: "application/vnd.ms-excel",
    aliases: ["application/excel", "application/msexcel", "application/xls", "application/wps-office.xls"],
    extensions: ["xls"],
    signature: { by: "ole-stream", streams: ["workbook", "book"] },
    office: { importFilter: "MS Excel 97", container: "ole", lockable: true },
  },
  ods: {
    kind: "sheet",
    label: "OpenDocument spreadsheet",
    mime: "application/vnd.oasis.opendocument.spreadsheet",
    aliases: ["application/vnd.oasis.opendocument.spreadsheet-template"],
    extensions: ["ods"],
    signature: { by: "zip-mimetype" },
    office: { importFilter: "calc8", exportFilter: "calc8", container: "odf", lockable: true },
  },
  csv: {
    kind: "sheet",
    label: "Comma-separated values",
    mime: "text/csv",
    aliases: ["text/comma-separated-values", "application/csv"],
    extensions: ["csv"],
    signature: { by: "text" },
    office: { container: "other", lockable: false },
  },
  tsv: {
    kind: "sheet",
    label: "Tab-separated values",
    mime: "text/tab-separated-values",
    aliases: ["text/tsv"],
    extensions: ["tsv", "tab"],
    signature: { by: "text" },
    office: { container: "other", lockable: false },
  },
} as const satisfies Record<string, SheetFormat>;

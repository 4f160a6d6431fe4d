import type { PdfFormat } from "./record";

export const PDF_FORMATS = {
  pdf: {
    kind: "pdf",
    label: "PDF document",
    mime: "application/pdf",
    aliases: ["application/acrobat", "text/pdf"],
    extensions: ["pdf"],
    signature: { by: "code" },
    largestSide: 65_500,
    importFilter: "writer_pdf_import",
    exportFilters: {
      text: "writer_pdf_Export",
      sheet: "calc_pdf_Export",
      slides: "impress_pdf_Export",
      drawing: "draw_pdf_Export",
    },
  },
} as const satisfies Record<string, PdfFormat>;

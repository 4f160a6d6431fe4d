import * as pages from "../options/pages";
import { operation } from "./operation";
import { PDF_PROGRAMS } from "./pdf";

// An edit changes a PDF and keeps its pages. Each has its function in engines/pdf/edit/worker.

const EDIT = { family: "document", sharesPass: true, needs: () => PDF_PROGRAMS, produces: () => "pdf" as const } as const;

export const ROTATE_PAGES = operation({
  ...EDIT,
  id: "pdf.rotate",
  options: [pages.ANGLE, pages.PAGE_RANGE],
});

export const PDF_EDITS = [ROTATE_PAGES] as const;

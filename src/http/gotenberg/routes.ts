import { CHROMIUM_ROUTES } from "./chromium";
import { LIBREOFFICE_ROUTES } from "./libreoffice";
import { PDF_ROUTES } from "./pdf";
import type { Route } from "./route";

export const ROUTES: readonly Route[] = [...CHROMIUM_ROUTES, ...LIBREOFFICE_ROUTES, ...PDF_ROUTES];

import type { Route } from "../route";

export const LIBREOFFICE_ROUTES: Route[] = [];

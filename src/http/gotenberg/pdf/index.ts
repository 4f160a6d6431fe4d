import type { Route } from "../route";

export const PDF_ROUTES: Route[] = [];

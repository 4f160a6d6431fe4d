import type { Route } from "../route";

export const CHROMIUM_ROUTES: Route[] = [];

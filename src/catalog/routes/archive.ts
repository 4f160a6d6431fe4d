import type { Route } from "../route";

export const ARCHIVE_ROUTES: readonly Route[] = [];

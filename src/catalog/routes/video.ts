import type { Route } from "../route";

export const VIDEO_ROUTES: readonly Route[] = [];

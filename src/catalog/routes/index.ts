import type { Route } from "../route";
import { DOCUMENT_ROUTES } from "./document";
import { IMAGE_ROUTES } from "./image";

export const ROUTES: readonly Route[] = [...IMAGE_ROUTES, ...DOCUMENT_ROUTES];

import type { Route } from "../route";
import { IMAGE_ROUTES } from "./image";

export const ROUTES: readonly Route[] = [...IMAGE_ROUTES];

import type { FormatId } from "../formats";
import { ARCHIVE_ROUTES } from "./archive";
import { DOCUMENT_ROUTES } from "./document";
import { EXPORT_ROUTES } from "./exports";
import { EXTRACT_ROUTES } from "./extract";
import { IMAGE_ROUTES } from "./image";
import { AUDIO_ROUTES, SUBTITLE_ROUTES, VIDEO_ROUTES } from "./media";
import type { Route } from "./route";
import { WEB_ROUTES } from "./web";

export const ROUTES: readonly Route[] = [
  ...IMAGE_ROUTES,
  ...AUDIO_ROUTES,
  ...VIDEO_ROUTES,
  ...SUBTITLE_ROUTES,
  ...WEB_ROUTES,
  ...DOCUMENT_ROUTES,
  ...EXPORT_ROUTES,
  ...EXTRACT_ROUTES,
  ...ARCHIVE_ROUTES,
];

export const TARGETS: readonly FormatId[] = [...new Set(ROUTES.map(({ target }) => target))];

const BY_SOURCE = Map.groupBy(ROUTES, ({ source }) => source);

export function routesFrom(source: FormatId | undefined): readonly Route[] {
  return (source && BY_SOURCE.get(source)) ?? [];
}

export function findRoute(source: FormatId | undefined, target: string): Route | undefined {
  return routesFrom(source).find((route) => route.target === target);
}

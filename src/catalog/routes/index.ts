import type { Route } from "../route";
import { ARCHIVE_ROUTES } from "./archive";
import { AUDIO_ROUTES } from "./audio";
import { DOCUMENT_ROUTES } from "./document";
import { IMAGE_ROUTES } from "./image";
import { VIDEO_ROUTES } from "./video";

export const ROUTES: readonly Route[] = [
  ...IMAGE_ROUTES,
  ...AUDIO_ROUTES,
  ...VIDEO_ROUTES,
  ...DOCUMENT_ROUTES,
  ...ARCHIVE_ROUTES,
];

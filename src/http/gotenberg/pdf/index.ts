import type { Route } from "../route";
import { ENCRYPT_ROUTE } from "./encrypt";
import { FLATTEN_ROUTE } from "./flatten";
import { MERGE_ROUTE } from "./merge";
import { OPTIMIZE_ROUTE } from "./optimize";
import { ROTATE_ROUTE } from "./rotate";
import { SPLIT_ROUTE } from "./split";
import { STAMP_ROUTE, WATERMARK_ROUTE } from "./stamps";

export const PDF_ROUTES: Route[] = [
  MERGE_ROUTE,
  SPLIT_ROUTE,
  FLATTEN_ROUTE,
  ROTATE_ROUTE,
  ENCRYPT_ROUTE,
  WATERMARK_ROUTE,
  STAMP_ROUTE,
  OPTIMIZE_ROUTE,
];

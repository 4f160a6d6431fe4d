import type { Route } from "../route";
import { READ_BOOKMARKS_ROUTE, WRITE_BOOKMARKS_ROUTE } from "./bookmarks";
import { CONVERT_ROUTE } from "./conformance";
import { EMBED_ROUTE } from "./embeds";
import { ENCRYPT_ROUTE } from "./encrypt";
import { FACTUR_X_ROUTE } from "./factur-x";
import { FLATTEN_ROUTE } from "./flatten";
import { MERGE_ROUTE } from "./merge";
import { READ_METADATA_ROUTE, WRITE_METADATA_ROUTE } from "./metadata";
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
  READ_METADATA_ROUTE,
  WRITE_METADATA_ROUTE,
  READ_BOOKMARKS_ROUTE,
  WRITE_BOOKMARKS_ROUTE,
  EMBED_ROUTE,
  FACTUR_X_ROUTE,
  CONVERT_ROUTE,
];

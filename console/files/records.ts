import type { Static } from "@sinclair/typebox";
import type * as schemas from "../../src/http/api/schemas";
import { apiUrl } from "../api";

export type FileRecord = Static<typeof schemas.FileRecord>;
export type Facts = Static<typeof schemas.FileFacts>;
export type Output = { file_id: string; filename: string; size_bytes: number };

/** A PDF that only restricts its use is encrypted too, but its text can be read. */
export function isLocked({ encrypted, has_text }: Facts): boolean {
  return encrypted === true && has_text === undefined;
}

/** This avoids `download_url`, because on S3 storage that points at a host that the browser may not reach. */
export function contentUrl(fileId: string): string {
  return apiUrl(`files/${fileId}/content`);
}

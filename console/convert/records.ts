import type { Static } from "@sinclair/typebox";
import type * as schemas from "../../src/http/api/schemas";
import type * as batch from "../../src/http/console/batch-schemas";
import { apiUrl } from "../api";

export type Conversion = Static<typeof schemas.Conversion>;
export type Output = Pick<NonNullable<Conversion["output"]>, "file_id" | "filename" | "size_bytes">;
export type FileRecord = Static<typeof schemas.FileRecord>;
export type Option = Static<typeof schemas.OptionDescriptor>;
export type Target = Static<typeof schemas.TargetEntry>;
export type Matrix = Static<typeof schemas.FormatMatrix>["formats"];
export type Batch = Static<typeof batch.Batch>;
export type StoredItem = Static<typeof batch.BatchItem>;
export type ItemChange = Static<typeof batch.ItemChange>;
export type Settings = ItemChange["settings"];
export type ConversionPage = { items: Conversion[]; next_cursor: string | null };

export function isRunning({ status }: Conversion): boolean {
  return status === "queued" || status === "scanning" || status === "processing";
}

/** This avoids `download_url`, because on S3 storage that points at a host that the browser may not reach. */
export function contentUrl(fileId: string): string {
  return apiUrl(`files/${fileId}/content`);
}

import { Type } from "@sinclair/typebox";
import { FileName, Id, Instant, Mime, PAGING, pageOf, Text, textParameter, Url } from "./values";

export const PresignRequest = Type.Object(
  { filename: FileName, size: Type.Integer({ minimum: 1, expected: "a positive whole number of bytes" }), mime: Mime },
  { title: "PresignRequest" },
);

export const FinalizeRequest = Type.Object(
  { storage_key: Text, original_name: FileName, declared_mime: Mime },
  { title: "FinalizeRequest" },
);

export const Reservation = Type.Object(
  { file_id: Id, bucket: Type.String(), storage_key: Type.String(), upload_url: Url, expires_in: Type.Integer() },
  { title: "Reservation" },
);

export const FileRecord = Type.Object(
  {
    id: Id,
    original_name: Type.String(),
    mime_type: Type.String(),
    size_bytes: Type.Integer(),
    expires_at: Instant,
    created_at: Instant,
  },
  { title: "FileRecord" },
);

export const FileQuery = Type.Object({
  ...PAGING,
  mime_type: textParameter("A canonical type."),
  name: textParameter("Part of the name."),
});

export const FilePage = pageOf(FileRecord);

export const UploadForm = Type.Object({ file: Type.String({ format: "binary" }) }, { title: "UploadForm" });

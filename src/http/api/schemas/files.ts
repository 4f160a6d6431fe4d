import { Type } from "@sinclair/typebox";
import { FileName, Id, Instant, Mime, nullable, oneOf, PAGING, pageOf, Text, textParameter, Url } from "./values";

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
  name: textParameter("Part of the name, in any case."),
});

export const FilePage = pageOf(FileRecord);

export const UploadForm = Type.Object({ file: Type.String({ format: "binary" }) }, { title: "UploadForm" });

const Count = Type.Optional(Type.Integer());

const Track = Type.Object(
  {
    type: oneOf(["video", "audio", "subtitle"]),
    codec: Type.String(),
    language: Type.Optional(Type.String()),
    width: Count,
    height: Count,
    channels: Count,
    sample_rate: Count,
  },
  { title: "Track" },
);

export const FileFacts = Type.Object(
  {
    format: nullable(Type.String({ description: "Null for a type that convertd does not know." })),
    width: Count,
    height: Count,
    frames: Count,
    pages: Count,
    sheets: Type.Optional(Type.Array(Type.String())),
    duration_seconds: Type.Optional(Type.Number()),
    tracks: Type.Optional(Type.Array(Track)),
    entries: Count,
    encrypted: Type.Optional(Type.Boolean()),
    has_text: Type.Optional(Type.Boolean()),
  },
  { title: "FileFacts", description: "A fact that does not apply to the file is left out." },
);

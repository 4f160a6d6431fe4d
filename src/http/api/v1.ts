import { requireOutput } from "../../service/conversions";
import { deleteFile, downloadUrl } from "../../service/files";
import { ownJob } from "../../service/job-control";
import { finalizeUpload, reserveUpload, UPLOAD_URL_SECONDS } from "../../service/uploads";
import { type Endpoint, endpoint } from "../endpoint";
import { listing } from "./listings";
import { bulkItems, conversionItem, idempotently, QUEUEING_ERRORS, queueBulk, queueOne } from "./queueing";
import * as schemas from "./schemas";
import { conversionView, fileView, matrixView } from "./views";

export const V1: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/formats",
    operation: "listFormats",
    summary: "The targets, presets and options of each source type, for the caller's tier",
    status: 200,
    reply: schemas.FormatMatrix,
    errors: [],
    handle: listing(matrixView),
  }),

  endpoint({
    method: "POST",
    path: "/files/presign-upload",
    operation: "presignUpload",
    summary: "Reserve a file, and get the URL to PUT its bytes to",
    scope: "files:write",
    body: schemas.PresignRequest,
    status: 200,
    reply: schemas.Reservation,
    errors: ["file_too_large", "too_many_uploads", "storage_limit_reached"],
    handle: (call) =>
      idempotently(call, call.body, async () => {
        const { context, caller, body, baseUrl } = call;
        const { reservation, url } = await reserveUpload(context, caller, { ...body, baseUrl });
        return {
          file_id: reservation.id,
          bucket: context.storage.bucket,
          storage_key: reservation.storageKey,
          upload_url: url,
          expires_in: UPLOAD_URL_SECONDS,
        };
      }),
  }),

  endpoint({
    method: "POST",
    path: "/files/:id/finalize",
    operation: "finalizeUpload",
    summary: "Freeze an upload, check its type and scan it",
    scope: "files:write",
    body: schemas.FinalizeRequest,
    status: 201,
    reply: schemas.FileRecord,
    errors: [
      "not_found",
      "upload_missing",
      "mime_mismatch",
      "malware_detected",
      "scan_incomplete",
      "scanner_unavailable",
    ],
    handle: (call) =>
      idempotently(call, call.body, async () => {
        const { context, caller, id, body } = call;
        const name = body.original_name.toWellFormed();
        const request = { id, storageKey: body.storage_key, name, declaredMime: body.declared_mime };
        return fileView(await finalizeUpload(context, caller, request));
      }),
  }),

  endpoint({
    method: "DELETE",
    path: "/files/:id",
    operation: "deleteFile",
    summary: "Delete a file, and cancel its unfinished conversions",
    scope: "files:delete",
    status: 204,
    errors: ["not_found"],
    async handle({ context, caller, id }) {
      await deleteFile(context, caller, id);
      return new Response(null, { status: 204 });
    },
  }),

  endpoint({
    method: "POST",
    path: "/conversions",
    operation: "createConversion",
    summary: "Queue a conversion",
    scope: "convert:write",
    body: schemas.ConversionRequest,
    status: 202,
    reply: schemas.CreatedConversion,
    errors: QUEUEING_ERRORS,
    handle: (call) => queueOne(call, conversionItem(call.body, schemas.ConversionRequest), () => undefined),
  }),

  endpoint({
    method: "POST",
    path: "/conversions/bulk",
    operation: "createBulk",
    summary: "Queue several conversions: all of them or none",
    scope: "convert:write",
    body: schemas.BulkRequest,
    status: 202,
    reply: schemas.CreatedBulk,
    errors: ["bulk_too_large", ...QUEUEING_ERRORS],
    handle: (call) => queueBulk(call, { items: bulkItems(call.body, schemas.BulkRequest) }, () => undefined),
  }),

  endpoint({
    method: "GET",
    path: "/conversions/:id",
    operation: "getConversion",
    summary: "A conversion's status and, once it is complete, its download URL",
    status: 200,
    reply: schemas.Conversion,
    errors: ["not_found"],
    handle: async ({ context, caller, id, baseUrl }) =>
      conversionView(context, await ownJob(context, caller, id, "conversion"), baseUrl),
  }),

  endpoint({
    method: "GET",
    path: "/conversions/:id/output",
    operation: "getOutput",
    summary: "Redirect to the converted file",
    status: 302,
    errors: ["not_ready", "not_found"],
    async handle({ context, caller, id, baseUrl }) {
      const output = requireOutput(await ownJob(context, caller, id, "conversion"));
      return new Response(null, { status: 302, headers: { location: await downloadUrl(context, output, baseUrl) } });
    },
  }),
];

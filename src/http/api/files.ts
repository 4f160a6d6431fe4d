import { factsOf, ownFile } from "../../service/files";
import { takeFile } from "../../service/received-files";
import { fileResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";
import { withOneFile } from "../form";
import { idempotently, UPLOAD_ERRORS } from "./queueing";
import * as schemas from "./schemas";
import { fileView } from "./views";

/** Here the bytes pass through the service, on every storage driver. */
export const FILES: Endpoint[] = [
  endpoint({
    method: "POST",
    path: "/files",
    operation: "uploadFile",
    summary: "Upload a file in one request, check its type and scan it",
    scope: "files:write",
    form: schemas.UploadForm,
    idempotent: true,
    status: 201,
    reply: schemas.FileRecord,
    errors: UPLOAD_ERRORS,
    handle: (call) =>
      withOneFile(call, (file) =>
        idempotently(call, [file.name, file.sha256], async () =>
          fileView(await takeFile(call.context, call.caller, file)),
        ),
      ),
  }),

  endpoint({
    method: "GET",
    path: "/files/:id",
    operation: "getFile",
    summary: "The record of an upload or an output",
    status: 200,
    reply: schemas.FileRecord,
    errors: ["not_found"],
    handle: async ({ context, caller, id }) => fileView(await ownFile(context, caller, id)),
  }),

  endpoint({
    method: "GET",
    path: "/files/:id/content",
    operation: "getContent",
    summary: "A file's bytes, as an attachment",
    status: 200,
    download: "*/*",
    errors: ["not_found"],
    handle: async ({ context, caller, id, request }) =>
      fileResponse(context, await ownFile(context, caller, id), request.headers.get("range")),
  }),

  endpoint({
    method: "GET",
    path: "/files/:id/facts",
    operation: "getFacts",
    summary: "What a file holds, such as its pages, size in pixels or tracks",
    status: 200,
    reply: schemas.FileFacts,
    errors: ["not_found", "corrupt_input", "unsupported_input", "limit_exceeded", "timeout", "engine_failed"],
    async handle({ context, caller, id, liftIdleTimeout }) {
      liftIdleTimeout();
      return factsOf(context, await ownFile(context, caller, id));
    },
  }),
];

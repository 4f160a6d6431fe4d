import { Type } from "@sinclair/typebox";
import { ownFile } from "../../service/files";
import { fileResponse, flatEntry, zipResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";

// The console's bytes pass through the service on every driver. A browser then needs no route to the S3 store,
// the bucket needs no CORS rules, and the page's policy can allow its own origin alone.

export const DOWNLOADS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/files/:id/content",
    operation: "getContent",
    summary: "A file's bytes, as an attachment or as a PDF to show in a frame",
    query: Type.Object({ inline: Type.Optional(Type.String()) }),
    status: 200,
    errors: ["not_found"],
    async handle({ context, caller, id, query, request }) {
      const file = await ownFile(context, caller, id);
      const response = await fileResponse(context, file, request.headers.get("range"));
      // Only a PDF may be framed: browsers show it in a viewer of their own, outside our origin.
      if (query.inline && file.mime === "application/pdf") {
        response.headers.set("content-disposition", "inline");
        response.headers.set(
          "content-security-policy",
          "default-src 'none'; object-src 'self'; frame-ancestors 'self'",
        );
      }
      return response;
    },
  }),

  endpoint({
    method: "GET",
    path: "/downloads",
    operation: "getSeveral",
    summary: "Several files as one zip",
    query: Type.Object({
      ids: Type.String({ maxLength: 300 * 37, expected: "up to 300 file ids, separated by commas" }),
    }),
    status: 200,
    errors: ["not_found"],
    async handle({ context, caller, query }) {
      const files = await Promise.all((query.ids ?? "").split(",").map((id) => ownFile(context, caller, id)));
      return zipResponse(context, files.map(flatEntry), "converted.zip");
    },
  }),
];

import { Type } from "@sinclair/typebox";
import { MAX_OUTPUTS } from "../../catalog/steps";
import { ConvertdError, hasCode } from "../../core/errors";
import { ownFile } from "../../service/files";
import { liveOutputs, ownEntry } from "../../service/history";
import { fileResponse, flatEntry, nestedEntry, type ZipEntry, zipResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";

// The console's bytes pass through the service on every driver. A browser then needs no route to the S3 store,
// the bucket needs no CORS rules, and the page's policy can allow its own origin alone.

const MOST_FILES_IN_A_ZIP = 2 * MAX_OUTPUTS;

const IdsQuery = Type.Object({
  ids: Type.String({ maxLength: 300 * 37, expected: "up to 300 ids, separated by commas" }),
});

function idsOf({ ids = "" }: { ids?: string }): string[] {
  return ids.split(",");
}

/** A zip that lacks a result is never passed off as the whole. */
function resultIsGone(): ConvertdError {
  return new ConvertdError("not_found", "One of these results has been deleted or has expired.");
}

function explainMissing(error: unknown): never {
  throw hasCode(error, "not_found") ? resultIsGone() : error;
}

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
    query: IdsQuery,
    status: 200,
    errors: ["not_found"],
    async handle({ context, caller, query }) {
      const files = await Promise.all(idsOf(query).map((id) => ownFile(context, caller, id).catch(explainMissing)));
      return zipResponse(context, files.map(flatEntry), "converted.zip");
    },
  }),

  endpoint({
    method: "GET",
    path: "/history/results",
    operation: "getHistoryResults",
    summary: "The results that are still stored of several conversions and jobs, as one zip",
    query: IdsQuery,
    status: 200,
    errors: ["not_found", "invalid_request"],
    async handle({ context, caller, query }) {
      const entries: ZipEntry[] = [];
      for (const id of idsOf(query)) {
        const found = await ownEntry(context, caller, id);
        const files = liveOutputs(found);
        if (files.length === 0) throw resultIsGone();
        entries.push(...files.map(found.job.kind === "job" ? nestedEntry : flatEntry));
        if (entries.length > MOST_FILES_IN_A_ZIP) {
          throw new ConvertdError("invalid_request", `A zip takes up to ${MOST_FILES_IN_A_ZIP} files. Select fewer.`);
        }
      }
      return zipResponse(context, entries, "converted.zip");
    },
  }),
];

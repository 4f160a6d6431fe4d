import { ConvertdError } from "../../core/errors";
import { hasEnded } from "../../core/records";
import { countStatuses } from "../../core/webhooks";
import { ownBulk, retryItem } from "../../service/conversions";
import { isLive } from "../../service/files";
import { cancelJob } from "../../service/job-control";
import { flatEntry, zipResponse } from "../downloads";
import { type Endpoint, endpoint } from "../endpoint";
import { idempotently, QUEUEING_ERRORS, queueOne, unknownFieldWarnings } from "./queueing";
import * as schemas from "./schemas";
import { conversionView } from "./views";

/** What /v2 can do with conversions and bulks once they are queued. */
export const CONVERSION_CONTROL: Endpoint[] = [
  endpoint({
    method: "POST",
    path: "/conversions/:id/cancel",
    operation: "cancelConversion",
    summary: "Cancel a conversion, and stop its engine",
    scope: "convert:write",
    status: 200,
    reply: schemas.Conversion,
    errors: ["not_found", "wrong_state"],
    handle: async ({ context, caller, id, baseUrl }) =>
      conversionView(context, await cancelJob(context, caller, id, "conversion"), baseUrl),
  }),

  endpoint({
    method: "POST",
    path: "/conversions/:id/retry",
    operation: "retryConversion",
    summary: "Queue a new conversion like one that failed or was cancelled",
    scope: "convert:write",
    body: schemas.RetryRequest,
    idempotent: true,
    status: 202,
    reply: schemas.CreatedConversion,
    errors: ["wrong_state", ...QUEUEING_ERRORS],
    handle: (call) =>
      idempotently(call, call.body, async (recordOfReply) => {
        const item = await retryItem(call.context, call.caller, call.id, call.body.options ?? {});
        return queueOne(call, { ...item, warnings: unknownFieldWarnings(call.body, ["options"]) }, recordOfReply);
      }),
  }),

  endpoint({
    method: "GET",
    path: "/bulks/:id",
    operation: "getBulk",
    summary: "A bulk's conversions, and how many have each status",
    status: 200,
    reply: schemas.Bulk,
    errors: ["not_found"],
    async handle({ context, caller, id, baseUrl }) {
      const items = await Promise.all(
        (await ownBulk(context, caller, id)).map((found) => conversionView(context, found, baseUrl)),
      );
      const statuses = items.map(({ status }) => status);
      const status = statuses.every(hasEnded) ? ("finished" as const) : ("running" as const);
      return { bulk_id: id.toLowerCase(), status, total: items.length, counts: countStatuses(statuses), items };
    },
  }),

  endpoint({
    method: "GET",
    path: "/bulks/:id/output",
    operation: "getBulkOutput",
    summary: "A finished bulk's outputs, as one zip",
    status: 200,
    download: "application/zip",
    errors: ["not_ready", "not_found"],
    async handle({ context, caller, id }) {
      const items = await ownBulk(context, caller, id);
      const unfinished = items.filter(({ job }) => !hasEnded(job.status)).length;
      if (unfinished > 0)
        throw new ConvertdError("not_ready", `${unfinished} of the bulk's ${items.length} conversions have not ended.`);
      const outputs = items
        .flatMap(({ outputs }) => outputs)
        .flatMap(({ file }) => (file && isLive(file) ? [file] : []));
      if (outputs.length === 0)
        throw new ConvertdError("not_found", "The bulk has no outputs: they failed, were deleted or have expired.");
      const response = await zipResponse(context, outputs.map(flatEntry), `bulk-${id}.zip`);
      response.headers.set("x-outputs-missing", `${items.length - outputs.length}`);
      return response;
    },
  }),

  endpoint({
    method: "GET",
    path: "/webhook-secret",
    operation: "getWebhookSecret",
    summary: "The secret that the account's webhooks are signed with",
    scope: "convert:write",
    status: 200,
    reply: schemas.WebhookSecret,
    errors: [],
    handle: async ({ context, caller }) => ({ secret: context.webhookSecretOf(caller.account.id) }),
  }),
];

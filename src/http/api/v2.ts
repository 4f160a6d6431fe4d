import { ownJob, waitForEnd } from "../../service/job-control";
import { type Endpoint, endpoint } from "../endpoint";
import { CONVERSION_CONTROL } from "./conversion-control";
import { CONVERT } from "./convert";
import { FILES } from "./files";
import { JOBS } from "./jobs";
import { LISTS } from "./lists";
import { bulkItems, conversionItem, idempotently, queueBulk, queueOne } from "./queueing";
import { RUN } from "./run";
import * as schemas from "./schemas";
import { V1 } from "./v1";
import { conversionView } from "./views";

function fromV1(
  operation: string,
): Pick<Endpoint, "method" | "path" | "operation" | "summary" | "scope" | "status" | "errors"> {
  const found = V1.find((endpoint) => endpoint.operation === operation);
  if (!found) throw new Error(`/v1 has no ${operation}.`);
  return found;
}

/** The endpoints of /v1 that take more fields or parameters in /v2. */
const EXTENDED: Endpoint[] = [
  endpoint({
    ...fromV1("createConversion"),
    body: schemas.ConversionRequestV2,
    reply: schemas.CreatedConversion,
    handle: (call) =>
      idempotently(call, call.body, (recordOfReply) =>
        queueOne(call, conversionItem(call.body, schemas.ConversionRequestV2), recordOfReply),
      ),
  }),

  endpoint({
    ...fromV1("createBulk"),
    body: schemas.BulkRequestV2,
    reply: schemas.CreatedBulk,
    handle(call) {
      const request = {
        items: bulkItems(call.body, schemas.BulkRequestV2),
        webhookUrl: call.body.webhook_url ?? undefined,
      };
      return idempotently(call, call.body, (recordOfReply) => queueBulk(call, request, recordOfReply));
    },
  }),

  endpoint({
    ...fromV1("getConversion"),
    query: schemas.WaitQuery,
    reply: schemas.Conversion,
    async handle({ context, caller, id, query, baseUrl, stopSignals }) {
      const found = query.wait
        ? await waitForEnd(context, caller, id, "conversion", query.wait, stopSignals())
        : await ownJob(context, caller, id, "conversion");
      return conversionView(context, found, baseUrl);
    },
  }),
];

/** /v2 has all of /v1, whose POSTs here take an Idempotency-Key, and endpoints of its own. */
export const V2: Endpoint[] = [
  ...V1.map((base) => ({
    ...(EXTENDED.find(({ operation }) => operation === base.operation) ?? base),
    idempotent: base.method === "POST",
  })),
  CONVERT,
  ...CONVERSION_CONTROL,
  RUN,
  ...JOBS,
  ...FILES,
  ...LISTS,
];

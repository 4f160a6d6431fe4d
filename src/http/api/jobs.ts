import type { Static } from "@sinclair/typebox";
import { baseName } from "../../catalog/file-names";
import { splitExtension } from "../../catalog/formats";
import type { ErrorCode } from "../../core/errors";
import type { Job, JobOrder, JobWithOutputs } from "../../core/records";
import type { Context } from "../../service/context";
import type { RecordOfReply } from "../../service/idempotency";
import { cancelJob, ownJob, waitForEnd } from "../../service/job-control";
import { createJob, type FileReference, type JobRequest, requireOutputs, retryRequest } from "../../service/jobs";
import { fileResponse, nestedEntry, zipResponse } from "../downloads";
import { type Call, type Endpoint, endpoint } from "../endpoint";
import { listing } from "./listings";
import { idempotently, QUEUEING_ERRORS } from "./queueing";
import * as schemas from "./schemas";
import { jobView, operationsView, queuedJobView } from "./views";

export const JOB_ERRORS: ErrorCode[] = ["unknown_operation", "too_many_files", ...QUEUEING_ERRORS];

type JobBody = Static<typeof schemas.JobRequest>;
type JobView = Static<typeof schemas.Job>;

function fileReference(given: JobBody["inputs"][number]): FileReference {
  if (typeof given === "string") return { fileId: given };
  return { fileId: given.file_id, name: given.name ?? undefined, password: given.password ?? undefined };
}

function jobRequest(body: JobBody): JobRequest {
  return {
    inputs: body.inputs.map(fileReference),
    assets: body.assets?.map(fileReference),
    steps: body.steps,
    outputName: body.output_name ?? undefined,
    preserveMetadata: body.preserve_metadata ?? undefined,
    webhookUrl: body.webhook_url ?? undefined,
    tag: body.tag ?? undefined,
  };
}

export async function queueJob(
  call: Call,
  request: JobRequest,
  recordOfReply: RecordOfReply<JobView>,
): Promise<JobView> {
  const now = Date.now();
  const view = (order: JobOrder): JobView => queuedJobView(order, now);
  const order = await createJob(call.context, call.caller, request, (order) => recordOfReply(view(order)));
  call.logFields.job = order.id;
  return view(order);
}

function zipName({ id, inputs, outputName }: Job): string {
  const onlyInput = inputs.length === 1 ? inputs[0]?.name : undefined;
  const { stem } = splitExtension(baseName(outputName ?? onlyInput ?? ""));
  return `${stem || `job-${id}`}.zip`;
}

/** One output comes as itself, and several as a zip. */
export function outputResponse(context: Context, found: JobWithOutputs, range?: string | null): Promise<Response> {
  const files = requireOutputs(found);
  const [first] = files;
  if (first && files.length === 1) return fileResponse(context, { ...first, name: baseName(first.name) }, range);
  return zipResponse(context, files.map(nestedEntry), zipName(found.job));
}

export const JOBS: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/operations",
    operation: "listOperations",
    summary: "The steps that a job can have, for the installed engines and the caller's tier",
    status: 200,
    reply: schemas.OperationList,
    errors: [],
    handle: listing(operationsView),
  }),

  endpoint({
    method: "POST",
    path: "/jobs",
    operation: "createJob",
    summary: "Queue a job of stored files and steps",
    scope: "convert:write",
    body: schemas.JobRequest,
    idempotent: true,
    status: 202,
    reply: schemas.Job,
    errors: JOB_ERRORS,
    handle: (call) =>
      idempotently(call, call.body, (recordOfReply) => queueJob(call, jobRequest(call.body), recordOfReply)),
  }),

  endpoint({
    method: "GET",
    path: "/jobs/:id",
    operation: "getJob",
    summary: "A job's status and, once it is complete, its outputs",
    query: schemas.WaitQuery,
    status: 200,
    reply: schemas.Job,
    errors: ["not_found"],
    async handle({ context, caller, id, query, baseUrl, stopSignals }) {
      const found = await waitForEnd(context, caller, id, "job", query.wait ?? 0, stopSignals());
      return jobView(context, found, baseUrl);
    },
  }),

  endpoint({
    method: "GET",
    path: "/jobs/:id/output",
    operation: "getJobOutput",
    summary: "A job's one output as itself, or several as a zip",
    status: 200,
    download: "*/*",
    errors: ["not_ready", "not_found"],
    handle: async ({ context, caller, id, request }) =>
      outputResponse(context, await ownJob(context, caller, id, "job"), request.headers.get("range")),
  }),

  endpoint({
    method: "POST",
    path: "/jobs/:id/cancel",
    operation: "cancelJob",
    summary: "Cancel a job, and stop its engine",
    scope: "convert:write",
    status: 200,
    reply: schemas.Job,
    errors: ["not_found", "wrong_state"],
    handle: async ({ context, caller, id, baseUrl }) =>
      jobView(context, await cancelJob(context, caller, id, "job"), baseUrl),
  }),

  endpoint({
    method: "POST",
    path: "/jobs/:id/retry",
    operation: "retryJob",
    summary: "Queue a new job like one that failed or was cancelled",
    scope: "convert:write",
    body: schemas.JobRetryRequest,
    idempotent: true,
    status: 202,
    reply: schemas.Job,
    errors: ["wrong_state", ...JOB_ERRORS],
    handle: (call) =>
      idempotently(call, call.body, async (recordOfReply) => {
        const request = await retryRequest(call.context, call.caller, call.id, call.body.passwords ?? {});
        return queueJob(call, request, recordOfReply);
      }),
  }),
];

import { ConvertdError, ERROR_STATUS } from "../../core/errors";
import { hasEnded } from "../../core/records";
import { requireScope } from "../../service/access";
import { type ConversionItem, requireOutput } from "../../service/conversions";
import { deleteFile } from "../../service/files";
import { waitForEnd } from "../../service/job-control";
import { takeFile } from "../../service/uploads";
import { fileResponse } from "../downloads";
import { type Call, type Endpoint, endpoint } from "../endpoint";
import { withOneFile } from "../form";
import { idempotently, QUEUEING_ERRORS, queueOne } from "./queueing";
import { ConvertForm, CreatedConversion } from "./schemas";

const invalid = (field: string, problem: string): ConvertdError =>
  new ConvertdError("invalid_request", `${field} ${problem}.`, { field });

function jsonObject(field: string, text: string): Record<string, unknown> {
  try {
    const value = JSON.parse(text);
    if (value?.constructor === Object || Object.getPrototypeOf(value) === Object.prototype) return value;
  } catch {
    // The parser's message would quote a password.
  }
  throw invalid(field, 'must be a JSON object, such as {"width": 800}');
}

function orderOf(fields: Map<string, string>): Omit<ConversionItem, "inputFileId"> {
  const known = Object.keys(ConvertForm.properties);
  // An option sent as a field of its own, a password above all, must not be dropped silently.
  const stray = [...fields.keys()].find((name) => !known.includes(name));
  if (stray !== undefined)
    throw invalid(
      stray.slice(0, 80),
      `is not a field. The fields are ${known.join(", ")}; options go in options, as JSON`,
    );
  const target = fields.get("target_format")?.trim();
  const preset = fields.get("preset")?.trim() || undefined;
  const options = fields.get("options")?.trim() || undefined;
  const preserve = fields.get("preserve_metadata")?.toLowerCase() ?? "false";
  if (!target) throw invalid("target_format", "is required");
  if (preserve !== "true" && preserve !== "false") throw invalid("preserve_metadata", "must be true or false");
  return {
    target,
    preset: preset?.startsWith("{") ? String(jsonObject("preset", preset).id ?? "") : preset,
    options: options === undefined ? undefined : jsonObject("options", options),
    preserveMetadata: preserve === "true",
    webhookUrl: fields.get("webhook_url") || undefined,
  };
}

function receive(call: Call): ReturnType<typeof queueOne> {
  const { context, caller } = call;
  return withOneFile(call, (file, fields) => {
    const order = orderOf(fields);
    return idempotently(call, [order, file.name, file.sha256], async (receiptFor) => {
      const { id } = await takeFile(context, caller, file);
      try {
        return await queueOne(call, { ...order, inputFileId: id }, receiptFor);
      } catch (error) {
        // The client never learns this file's id, so it could not retry with it.
        await deleteFile(context, caller, id).catch(() => undefined);
        throw error;
      }
    });
  });
}

async function result({ context, caller, stopSignals }: Call, id: string): Promise<Response> {
  const found = await waitForEnd(context, caller, id, "conversion", Number.POSITIVE_INFINITY, stopSignals());
  const { status, errorCode, errorMessage, warnings } = found.job;
  if (status === "completed") {
    const response = await fileResponse(context, requireOutput(found));
    if (warnings.length > 0)
      response.headers.set("x-conversion-warnings", [...new Set(warnings.map(({ code }) => code))].join(", "));
    return response;
  }
  if (hasEnded(status)) {
    const error = { code: errorCode ?? "cancelled", message: errorMessage ?? "The conversion was cancelled." };
    return Response.json({ error }, { status: ERROR_STATUS.cancelled });
  }
  const error = {
    code: "server_stopping",
    message: "The server is stopping. The conversion is kept: poll the Location.",
  };
  return Response.json({ error }, { status: ERROR_STATUS.server_stopping, headers: { "retry-after": "5" } });
}

export const ONE_SHOT: Endpoint = endpoint({
  method: "POST",
  path: "/convert",
  operation: "convert",
  summary: "Upload a file and get it back converted. Also needs the scope files:write.",
  scope: "convert:write",
  form: ConvertForm,
  idempotent: true,
  headers: { Prefer: "`respond-async` answers 202 with a `Location`, instead of waiting." },
  status: 202,
  reply: CreatedConversion,
  download: "*/*",
  errors: [
    "invalid_request",
    "file_too_large",
    "too_many_uploads",
    "mime_mismatch",
    "malware_detected",
    "scan_incomplete",
    "corrupt_input",
    "cancelled",
    "scanner_unavailable",
    "server_stopping",
    ...QUEUEING_ERRORS,
  ],
  async handle(call) {
    requireScope(call.caller, "files:write");
    const created = await receive(call);
    const isAsync = /\brespond-async\b/i.test(call.request.headers.get("prefer") ?? "");
    const response = isAsync
      ? Response.json(created, { status: 202, headers: { "preference-applied": "respond-async" } })
      : await result(call, created.id);
    response.headers.set("x-conversion-id", created.id);
    if (response.status !== 200) response.headers.set("location", `${call.baseUrl}/v2/conversions/${created.id}`);
    return response;
  },
});

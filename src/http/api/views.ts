import type { Static } from "@sinclair/typebox";
import type { Catalog } from "../../catalog/catalog";
import { FORMATS } from "../../catalog/formats";
import type { OptionSpec } from "../../catalog/options/spec";
import type { Route } from "../../catalog/routes/route";
import {
  conversionOf,
  type Job,
  type JobFile,
  type JobOrder,
  type JobWithOutputs,
  type StoredFile,
} from "../../core/records";
import type { Context } from "../../service/context";
import { DOWNLOAD_URL_SECONDS, downloadUrl, isLive } from "../../service/files";
import type * as schemas from "./schemas";

export function instant(time: number): string {
  return new Date(time).toISOString();
}

export function instantOrNull(time: number | null): string | null {
  return time === null ? null : instant(time);
}

export function fileView(file: StoredFile): Static<typeof schemas.FileRecord> {
  return {
    id: file.id,
    original_name: file.name,
    mime_type: file.mime,
    size_bytes: file.sizeBytes,
    expires_at: instant(file.expiresAt),
    created_at: instant(file.createdAt),
  };
}

type JobState = Pick<
  Job,
  "status" | "attempts" | "errorCode" | "errorMessage" | "warnings" | "queuedAt" | "startedAt" | "completedAt"
>;

type StateView = Pick<
  Static<typeof schemas.Job>,
  | "status"
  | "attempt_count"
  | "error_code"
  | "error_message"
  | "warnings"
  | "queued_at"
  | "started_at"
  | "completed_at"
  | "duration_ms"
>;

/** The fields that a conversion and a job have in common. */
function stateView(job: JobState): StateView {
  const { startedAt, completedAt } = job;
  return {
    status: job.status,
    attempt_count: job.attempts,
    error_code: job.errorCode,
    error_message: job.errorMessage,
    warnings: job.warnings,
    queued_at: instant(job.queuedAt),
    started_at: instantOrNull(startedAt),
    completed_at: instantOrNull(completedAt),
    duration_ms: startedAt === null || completedAt === null ? null : Math.max(0, completedAt - startedAt),
  };
}

function percentDone({ status, progress }: Job): number {
  return status === "completed" ? 100 : progress;
}

export async function conversionView(
  context: Context,
  { job, outputs }: JobWithOutputs,
  baseUrl: string,
): Promise<Static<typeof schemas.Conversion>> {
  const conversion = conversionOf(job);
  const output = outputs[0]?.file;
  return {
    id: job.id,
    ...stateView(job),
    progress_pct: percentDone(job),
    worker_type: job.family,
    input_file_id: conversion.inputFileId,
    input_name: conversion.inputName,
    bulk_id: job.bulkId,
    source_format: conversion.sourceMime,
    target_format: conversion.target,
    output:
      output && isLive(output)
        ? {
            file_id: output.id,
            download_url: await downloadUrl(context, output, baseUrl),
            expires_in: DOWNLOAD_URL_SECONDS,
            filename: output.name,
            size_bytes: output.sizeBytes,
            sha256: output.sha256 ?? "",
          }
        : null,
  };
}

/** The job as it stands when it has just been queued. */
export function queuedJobView(order: JobOrder, queuedAt: number): Static<typeof schemas.Job> {
  const fileOf = ({ fileId, name, mime }: JobFile) => ({ file_id: fileId, name, mime_type: mime });
  return {
    id: order.id,
    ...stateView({
      status: "queued",
      attempts: 0,
      errorCode: null,
      errorMessage: null,
      warnings: [],
      queuedAt,
      startedAt: null,
      completedAt: null,
    }),
    progress: 0,
    worker_type: order.family,
    inputs: order.inputs.map(fileOf),
    assets: order.assets.map(fileOf),
    steps: order.steps,
    output_name: order.outputName,
    preserve_metadata: order.preserveMetadata,
    tag: order.tag,
    outputs: [],
  };
}

export async function jobView(
  context: Context,
  { job, outputs }: JobWithOutputs,
  baseUrl: string,
): Promise<Static<typeof schemas.Job>> {
  const view = { ...queuedJobView(job, job.queuedAt), ...stateView(job), progress: percentDone(job) };
  // One at a time, because signing 10,000 S3 addresses at once would hold them all in memory half made.
  for (const { fileId, name, mime, file } of outputs) {
    const live = file && isLive(file) ? file : undefined;
    view.outputs.push({
      file_id: fileId,
      filename: name,
      mime_type: mime,
      size_bytes: live?.sizeBytes ?? null,
      sha256: live?.sha256 ?? null,
      download_url: live ? await downloadUrl(context, live, baseUrl) : null,
    });
  }
  return view;
}

function optionView(spec: OptionSpec): Static<typeof schemas.OptionDescriptor> {
  const { key, label, type, group, help } = spec;
  return {
    key,
    label,
    type,
    ...("values" in spec && { values: [...spec.values] }),
    ...("min" in spec && { min: spec.min, max: spec.max, step: spec.step, orName: spec.orName }),
    default: spec.default,
    required: spec.required,
    proOnly: spec.proOnly ?? false,
    jobOnly: spec.jobOnly,
    secret: spec.secret ?? false,
    group,
    help,
  };
}

function targetView(route: Route, paid: boolean): Static<typeof schemas.TargetEntry> {
  return {
    worker: route.family,
    freeAllowed: route.freeAllowed,
    presets: [...route.presets],
    options: route.options.filter((option) => paid || !option.proOnly).map(optionView),
  };
}

export function matrixView(catalog: Catalog, paid: boolean): Static<typeof schemas.FormatMatrix> {
  const sources = catalog.offered(paid).map(({ source, routes }) => {
    const targets = routes.map((route) => [route.target, targetView(route, paid)]);
    return [FORMATS[source].mime, Object.fromEntries(targets)];
  });
  return { formats: Object.fromEntries(sources) };
}

export function operationsView(catalog: Catalog, paid: boolean): Static<typeof schemas.OperationList> {
  const operations = catalog.offeredSteps(paid).map(({ op, summary, gathers, accepts, acceptsAnyType, options }) => {
    const types = accepts.map((format) => FORMATS[format].mime);
    return [
      op,
      { summary, gathers, accepts: acceptsAnyType ? [...types, "*/*"] : types, options: options.map(optionView) },
    ];
  });
  return { operations: Object.fromEntries(operations) };
}

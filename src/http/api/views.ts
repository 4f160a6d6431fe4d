import type { Static } from "@sinclair/typebox";
import type { Catalog } from "../../catalog/catalog";
import { FORMATS } from "../../catalog/formats";
import type { OptionSpec } from "../../catalog/options/spec";
import type { Route } from "../../catalog/routes/route";
import { conversionOf, type JobWithOutputs, type StoredFile } from "../../core/records";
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

export async function conversionView(
  context: Context,
  { job, outputs }: JobWithOutputs,
  baseUrl: string,
): Promise<Static<typeof schemas.Conversion>> {
  const conversion = { ...job, ...conversionOf(job) };
  const output = outputs[0]?.file;
  const { status, startedAt, completedAt } = conversion;
  return {
    id: conversion.id,
    status,
    progress_pct: status === "completed" ? 100 : conversion.progress,
    worker_type: conversion.family,
    input_file_id: conversion.inputFileId,
    input_name: conversion.inputName,
    bulk_id: conversion.bulkId,
    source_format: conversion.sourceMime,
    target_format: conversion.target,
    attempt_count: conversion.attempts,
    error_code: conversion.errorCode,
    error_message: conversion.errorMessage,
    warnings: conversion.warnings,
    queued_at: instant(conversion.queuedAt),
    started_at: instantOrNull(startedAt),
    completed_at: instantOrNull(completedAt),
    duration_ms: startedAt === null || completedAt === null ? null : Math.max(0, completedAt - startedAt),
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

function optionView(spec: OptionSpec): Static<typeof schemas.OptionDescriptor> {
  const { key, label, type, group, help } = spec;
  return {
    key,
    label,
    type,
    ...("values" in spec && { values: [...spec.values] }),
    ...("min" in spec && { min: spec.min, max: spec.max, step: spec.step }),
    default: spec.default,
    proOnly: spec.proOnly ?? false,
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

import type { Static } from "@sinclair/typebox";
import type { BatchEntry } from "../../core/batch";
import { ConvertdError } from "../../core/errors";
import { addToBatch, changeBatch, type ItemChange, ownBatch, removeFromBatch } from "../../service/batch";
import { missingSecrets } from "../../service/batch-secrets";
import { takeFile } from "../../service/received-files";
import { UPLOAD_ERRORS } from "../api/queueing";
import { UploadForm } from "../api/schemas";
import { conversionView, fileView } from "../api/views";
import { type Call, type Endpoint, endpoint } from "../endpoint";
import { withOneFile } from "../form";
import * as schemas from "./batch-schemas";

async function itemView({ context, baseUrl }: Call, entry: BatchEntry): Promise<Static<typeof schemas.BatchItem>> {
  const { item, file, conversion } = entry;
  const { id, stage, round, settings, fault } = item;
  return {
    id,
    stage,
    round,
    file: fileView(file),
    settings: settings && {
      target: settings.target,
      preset: settings.preset,
      options: settings.options,
      preserve_metadata: settings.preserveMetadata,
    },
    secrets: item.secretKeys,
    missing_secrets: missingSecrets(context, item),
    fault,
    conversion: conversion ? await conversionView(context, conversion, baseUrl) : null,
  };
}

async function batchView(call: Call, ids?: string[]): Promise<Static<typeof schemas.Batch>> {
  const entries = await ownBatch(call.context, call.caller, ids);
  return { items: await Promise.all(entries.map((entry) => itemView(call, entry))) };
}

function changeOf(body: Static<typeof schemas.ItemChange>): ItemChange {
  const { preserve_metadata: preserveMetadata, ...settings } = body.settings;
  return { ...body, settings: { ...settings, preserveMetadata } };
}

export const BATCH: Endpoint[] = [
  endpoint({
    method: "GET",
    path: "/batch",
    operation: "getBatch",
    summary: "The files on the Convert page, with their settings and conversions",
    query: schemas.BatchQuery,
    status: 200,
    reply: schemas.Batch,
    errors: [],
    handle: (call) => batchView(call, call.query.ids?.split(",")),
  }),

  endpoint({
    method: "POST",
    path: "/batch/:id",
    operation: "addToBatch",
    summary: "Upload a file to the Convert page, under an id of the caller's choice",
    scope: "files:write",
    form: UploadForm,
    status: 201,
    reply: schemas.Batch,
    errors: UPLOAD_ERRORS,
    async handle(call) {
      const { context, caller, id } = call;
      if (!schemas.ITEM_ID.test(id)) {
        throw new ConvertdError("invalid_request", "The id must be up to 40 small letters, digits and hyphens.");
      }
      await withOneFile(call, async (file) => addToBatch(context, caller, id, await takeFile(context, caller, file)));
      return batchView(call, [id]);
    },
  }),

  endpoint({
    method: "POST",
    path: "/batch",
    operation: "changeBatch",
    summary: "Save files' settings, order their conversion, or take them off the page",
    scope: "convert:write",
    body: schemas.BatchChanges,
    status: 200,
    reply: schemas.Batch,
    errors: [],
    async handle(call) {
      const { items = [], remove = [] } = call.body;
      await removeFromBatch(call.context, call.caller, remove);
      await changeBatch(call.context, call.caller, items.map(changeOf));
      const ids = items.map(({ id }) => id);
      return batchView(call, ids);
    },
  }),
];

import { ApiError, api } from "../api";
import { firstChoice, givenOptions } from "./choices";
import { followProgress } from "./progress";
import type { Conversion, CreatedBulk, Matrix } from "./records";
import { pause, waitFor } from "./waiting";
import { failureOf, messageOf, needsPassword } from "./wording";
import { announce, type Fault, type Item, inStage, update, type Workspace } from "./workspace";

function requestOf({ file, choice }: Item): object {
  return {
    input_file_id: file?.id,
    target_format: choice?.target,
    preset: { id: choice?.preset },
    options: choice && givenOptions(choice),
    preserve_metadata: choice?.preserveMetadata,
  };
}

async function queue(items: Item[]): Promise<Item["job"][]> {
  const requests = items.map(requestOf);
  if (requests.length === 1) return [{ id: (await api<{ id: string }>("POST", "conversions", requests[0])).id }];
  const bulk = await api<CreatedBulk>("POST", "conversions/bulk", { items: requests });
  return bulk.items.map(({ conversion_id }) => ({ id: conversion_id, bulkId: bulk.bulk_id }));
}

/** Puts items back under their form, filled in as it was. */
function reopen(workspace: Workspace, items: Item[], fault?: Fault): void {
  for (const { file, choice } of items) {
    if (file && choice) workspace.choices.set(file.mime_type, choice);
    if (file && fault) workspace.faults.set(file.mime_type, fault);
  }
  const cleared = { job: undefined, conversion: undefined, waitUntil: undefined, problem: undefined };
  update(workspace, items, { stage: "ready", ...cleared });
}

/** One bad item refuses a whole bulk, so only those that share its fault are taken out. */
function takeOutRefused(workspace: Workspace, batch: Item[], error: unknown): void {
  const field = (error instanceof ApiError && error.field) || "";
  const culprit = field ? batch[Number(field.match(/^items\[(\d+)\]/)?.[1] ?? 0)] : undefined;
  if (culprit && field.endsWith("input_file_id")) {
    const problem = "The upload has been deleted or has expired. Add the file again.";
    update(workspace, [culprit], { stage: "refused", problem });
    return;
  }
  const affected = inStage(workspace, "ordered").filter(({ choice }) => !culprit || choice === culprit.choice);
  reopen(workspace, affected, { option: field.match(/options\.(\w+)$/)?.[1], message: messageOf(error) });
}

async function sendBatch(workspace: Workspace, batch: Item[]): Promise<void> {
  try {
    const jobs = await queue(batch);
    for (const [index, item] of batch.entries()) {
      const cancelledMeanwhile = item.stage !== "ordered";
      update(workspace, [item], { stage: "accepted", job: jobs[index], inHistory: true });
      if (cancelledMeanwhile) void cancel(workspace, item);
    }
    void followProgress(workspace);
  } catch (error) {
    const wait = waitFor(error);
    if (!wait) return takeOutRefused(workspace, batch, error);
    update(workspace, inStage(workspace, "ordered"), { waitUntil: Date.now() + wait });
    await pause(wait);
    update(workspace, inStage(workspace, "ordered"), { waitUntil: undefined });
  }
}

export function convertible(workspace: Workspace, matrix: Matrix): Item[] {
  return inStage(workspace, "ready").filter(({ file }) => file && matrix[file.mime_type]);
}

export async function convertAll(workspace: Workspace, matrix: Matrix, bulkMax: number): Promise<void> {
  const { choices, faults } = workspace;
  for (const item of convertible(workspace, matrix)) {
    const mime = item.file?.mime_type ?? "";
    const choice = choices.get(mime) ?? firstChoice(mime, matrix[mime] ?? {});
    choices.set(mime, choice);
    Object.assign(item, { stage: "ordered", choice });
  }
  // Options are cleared, so that a password or a size is not applied to the next files without the user seeing it.
  for (const [mime, choice] of choices) choices.set(mime, { ...choice, options: {}, preserveMetadata: false });
  faults.clear();
  announce(workspace);

  if (workspace.ordering) return;
  workspace.ordering = true;
  while (inStage(workspace, "ordered").length > 0) {
    await sendBatch(workspace, inStage(workspace, "ordered").slice(0, Math.max(1, bulkMax)));
  }
  workspace.ordering = false;
}

export async function cancel(workspace: Workspace, item: Item): Promise<void> {
  if (!item.job) return reopen(workspace, [item]);
  try {
    const conversion = await api<Conversion>("POST", `conversions/${item.job.id}/cancel`);
    update(workspace, [item], { conversion, problem: undefined });
  } catch (error) {
    const endedFirst = error instanceof ApiError && error.code === "wrong_state";
    if (!endedFirst) update(workspace, [item], { problem: `Not cancelled: ${messageOf(error)}` });
  }
}

export function tryAgain(workspace: Workspace, item: Item): void {
  const { conversion } = item;
  const locked = conversion && needsPassword(conversion);
  reopen(workspace, [item], locked ? { option: "input_password", message: failureOf(conversion) } : undefined);
}

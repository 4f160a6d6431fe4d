import { hasEnded } from "../../src/core/records";
import { ApiError, api, apiUrl, csrfHeaders } from "../api";
import { messageOf } from "../files/wording";
import { awaitsLockCheck, checkLocks } from "./locks";
import type { Batch, ItemChange, StoredItem } from "./records";
import { waitFor } from "./waiting";
import { announce, drop, type Item, isUnsaved, newItem, update, type Workspace, withUpload } from "./workspace";

// One loop sends the page's changes and reads the server's state, so that an old answer never overtakes a newer one.

/** The most items that one request may name. */
const MOST_ITEMS = 100;

const FIRST_LOOK_MS = 250;
const EVERY_MS = 1000;
const AFTER_FAILURE_MS = 3000;

export function isUnfinished({ stage, conversion }: Item): boolean {
  return stage !== "draft" && (!conversion || !hasEnded(conversion.status));
}

/** Takes over what the server has, unless the item has been changed here since. */
function adopt(item: Item, stored: StoredItem): void {
  if (isUnsaved(item)) return;
  item.stage = stored.stage;
  item.round = stored.round;
  item.settings = stored.settings ?? undefined;
  item.secrets = Object.fromEntries(stored.secrets.map((key) => [key, item.secrets[key] || null]));
  item.missingSecrets = stored.missing_secrets;
  item.conversion = stored.conversion ?? undefined;
  if (stored.fault?.message !== item.fault?.message) item.fault = stored.fault ?? undefined;
  if (item.fault?.option) item.showsOptions = true;
}

export function markUploaded(item: Item, stored: StoredItem): void {
  Object.assign(item, { upload: "done", file: stored.file, source: undefined, problem: undefined });
  adopt(item, stored);
}

/** An item that was asked about and is not in the answer has been removed elsewhere, or has expired. */
function adoptAnswer(workspace: Workspace, asked: Item[], answer: Batch): void {
  const stored = new Map(answer.items.map((one) => [one.id, one]));
  const gone: Item[] = [];
  for (const item of asked) {
    const found = stored.get(item.id);
    if (found) adopt(item, found);
    else gone.push(item);
  }
  drop(workspace, gone);
}

async function load(workspace: Workspace): Promise<void> {
  const uploaded = withUpload(workspace, "done");
  const answer = await api<Batch>("GET", "batch");
  const known = new Set([...workspace.items.map(({ id }) => id), ...workspace.removed]);
  for (const stored of answer.items.filter(({ id }) => !known.has(id))) {
    const item = newItem(stored.id, stored.file.original_name);
    markUploaded(item, stored);
    workspace.items.push(item);
  }
  workspace.items.sort((a, b) => (a.id < b.id ? -1 : 1));
  workspace.loaded = true;
  adoptAnswer(workspace, uploaded, answer);
}

function changeOf({ id, round, settings, secrets, stage }: Item): ItemChange[] {
  return settings ? [{ id, round, settings, secrets, order: stage === "ordered" }] : [];
}

type Unsent = { items: Item[]; remove: string[] };

function unsent(workspace: Workspace, isLeaving = false): Unsent | undefined {
  const isDue = (item: Item): boolean => isUnsaved(item) && (isLeaving || !awaitsLockCheck(workspace, item));
  const items = withUpload(workspace, "done").filter(isDue).slice(0, MOST_ITEMS);
  const remove = workspace.removed.slice(0, MOST_ITEMS);
  return items.length + remove.length > 0 ? { items, remove } : undefined;
}

/** The server takes a repeat of this request as nothing new, so it is safe to send again after a lost reply. */
async function save(workspace: Workspace, { items, remove }: Unsent): Promise<void> {
  const sentEdits = items.map(({ edits }) => edits);
  function settle(): void {
    for (const [index, item] of items.entries()) item.savedEdits = sentEdits[index] ?? 0;
    workspace.removed = workspace.removed.filter((id) => !remove.includes(id));
  }
  try {
    const answer = await api<Batch>("POST", "batch", { items: items.flatMap(changeOf), remove });
    settle();
    adoptAnswer(workspace, items, answer);
  } catch (error) {
    const isFinal = error instanceof ApiError && [400, 413].includes(error.status);
    if (!isFinal) throw error;
    settle();
    update(workspace, items, { stage: "draft", fault: { message: `Not saved: ${error.message}` } });
  }
}

/** Sends the last changes as the tab closes or reloads. */
function saveOnLeaving(workspace: Workspace): void {
  const changes = unsent(workspace, true);
  if (!changes) return;
  const body = JSON.stringify({ ...changes, items: changes.items.flatMap(changeOf) });
  const headers = { ...csrfHeaders(), "Content-Type": "application/json" };
  fetch(apiUrl("batch"), { method: "POST", headers, body, keepalive: true }).catch(() => undefined);
}

/** The conversions come first, since the files that wait are behind them. */
function followed(workspace: Workspace): Item[] {
  const unfinished = withUpload(workspace, "done").filter(isUnfinished);
  return ["queued", "waiting"].flatMap((stage) => unfinished.filter((item) => item.stage === stage));
}

async function look(workspace: Workspace): Promise<void> {
  const items = followed(workspace).slice(0, MOST_ITEMS);
  adoptAnswer(workspace, items, await api<Batch>("GET", `batch?ids=${items.map(({ id }) => id).join(",")}`));
}

/** Does what is most pressing, and returns how long to pause afterwards. */
async function step(workspace: Workspace): Promise<number> {
  const changes = unsent(workspace);
  if (changes) await save(workspace, changes);
  else if (!workspace.loaded) await load(workspace);
  else await look(workspace);
  if (unsent(workspace) || !workspace.loaded) return 0;
  return changes ? FIRST_LOOK_MS : EVERY_MS;
}

function pauseUntilWoken(workspace: Workspace, ms: number): Promise<void> {
  return new Promise((resolve) => {
    workspace.wake = resolve;
    setTimeout(resolve, ms);
  });
}

/** Runs until the server has every change and no conversion is left to follow. */
export async function sync(workspace: Workspace): Promise<void> {
  const lookForLocks = (): void => void checkLocks(workspace, () => sync(workspace));
  lookForLocks();
  if (workspace.wake) return workspace.wake();
  workspace.wake = () => undefined;
  while (unsent(workspace) || !workspace.loaded || followed(workspace).length > 0) {
    let wait: number;
    try {
      wait = await step(workspace);
      workspace.syncProblem = undefined;
      lookForLocks();
    } catch (error) {
      // The page starts this again after the next sign-in.
      if (error instanceof ApiError && error.status === 401) break;
      workspace.syncProblem = messageOf(error);
      wait = waitFor(error) ?? AFTER_FAILURE_MS;
    }
    announce(workspace);
    await pauseUntilWoken(workspace, wait);
  }
  workspace.wake = undefined;
  workspace.syncProblem = undefined;
  announce(workspace);
}

export function reloadBatch(workspace: Workspace): void {
  workspace.loaded = false;
  void sync(workspace);
}

/** Reads the batch afresh, and keeps it saved. The returned function is for when the page is left. */
export function openBatch(workspace: Workspace): () => void {
  reloadBatch(workspace);
  const listening = new AbortController();
  const { signal } = listening;
  addEventListener("pagehide", () => saveOnLeaving(workspace), { signal });
  // Another tab may have changed the batch while this one was hidden.
  document.addEventListener("visibilitychange", () => document.hidden || reloadBatch(workspace), { signal });
  return () => {
    listening.abort();
    if (unsent(workspace)) void sync(workspace);
  };
}

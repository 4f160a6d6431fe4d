import { ApiError, api } from "../api";
import { type Conversion, type ConversionPage, isRunning } from "./records";
import { pause, waitFor } from "./waiting";
import { messageOf } from "./wording";
import { announce, type Item, inStage, type Workspace } from "./workspace";

const FIRST_LOOK_MS = 250;
const EVERY_MS = 1000;
const MOST_LOOKUPS = 3;

export function isUnfinished({ conversion }: Item): boolean {
  return !conversion || isRunning(conversion);
}

function followed(workspace: Workspace): Item[] {
  return inStage(workspace, "accepted").filter(isUnfinished);
}

function pathsOf(items: Item[]): string[] {
  return [...new Set(items.map(({ job }) => (job?.bulkId ? `bulks/${job.bulkId}` : `conversions/${job?.id}`)))];
}

/** Returns the items that the answer left out. */
async function refresh(items: Item[], path: string): Promise<Item[]> {
  const answer = await api<Conversion | ConversionPage>("GET", path);
  const found = new Map(("items" in answer ? answer.items : [answer]).map((one) => [one.id, one]));
  return items.filter((item) => {
    const conversion = found.get(item.job?.id ?? "");
    // An answer that was sent before a cancel, but arrives after it, must not undo the cancel.
    if (conversion && isUnfinished(item)) item.conversion = conversion;
    return !conversion;
  });
}

/** This usually takes one request. It takes more only when the account's newer conversions push ours off the list's first page. */
async function look(items: Item[]): Promise<void> {
  const list = `conversions?limit=${Math.min(200, items.length + 20)}`;
  const missing = pathsOf(items).length > 1 ? await refresh(items, list) : items;
  for (const path of pathsOf(missing).slice(0, MOST_LOOKUPS)) await refresh(missing, path);
}

export async function followProgress(workspace: Workspace): Promise<void> {
  if (workspace.polling) return;
  workspace.polling = true;
  await pause(FIRST_LOOK_MS);
  while (followed(workspace).length > 0) {
    let wait = EVERY_MS;
    try {
      await look(followed(workspace));
      workspace.pollProblem = undefined;
    } catch (error) {
      // The page starts this again after the next sign-in.
      if (error instanceof ApiError && error.status === 401) break;
      workspace.pollProblem = messageOf(error);
      wait = waitFor(error) ?? 3 * EVERY_MS;
    }
    announce(workspace);
    await pause(wait);
  }
  workspace.polling = false;
  workspace.pollProblem = undefined;
}

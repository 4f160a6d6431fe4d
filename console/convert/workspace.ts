import { useEffect, useState } from "preact/hooks";
import type { FileRecord } from "../files/records";
import type { Fault } from "../options";
import type { Conversion, Settings } from "./records";

/** How far a file's bytes have come. A "stalled" upload can be tried again, and a "refused" one cannot. */
export type Upload = "picked" | "sending" | "stalled" | "refused" | "done";

export type Stage =
  | "draft"
  /** Convert was pressed, and the server has not yet said that it knows. */
  | "ordered"
  /** The server has the order, and holds it back for a limit. */
  | "waiting"
  | "queued";

/** One file on the Convert page. Once it is uploaded, this is a copy of what the server keeps. */
export type Item = {
  id: string;
  name: string;
  /** Until it is uploaded. */
  source?: File;
  upload: Upload;
  sentPercent: number;
  abort?: () => void;
  /** Why the upload or the cancelling failed. */
  problem?: string;
  /** When an upload that met a limit is sent again. */
  waitUntil?: number;
  file?: FileRecord;
  stage: Stage;
  /** Rises each time the item goes back to its form. The server converts it at most once in a round. */
  round: number;
  /** Undefined until something has been chosen. */
  settings?: Settings;
  /** Its passwords, by their options' keys. Null is one that was not typed in this tab, and "" one still to be typed. */
  secrets: Record<string, string | null>;
  /** The keys of those that the server no longer has. */
  missingSecrets: string[];
  /** Whether it takes a password to open the file. Undefined until that has been looked into. */
  locked?: boolean;
  /** The last password that was tried on it. */
  tried?: { password: string; opens: boolean };
  /** Set once it was ordered without a password that opens it. */
  wasLockedOut?: boolean;
  fault?: Fault;
  conversion?: Conversion;
  /** How many changes were made here, and how many of them the server has. */
  edits: number;
  savedEdits: number;
  showsOptions?: boolean;
};

export type Workspace = {
  accountId: string;
  items: Item[];
  /** The ids of items that were taken off the page, until the server knows. */
  removed: string[];
  /** Whether the server's batch has been read since the page was opened. */
  loaded: boolean;
  /** Set while the workspace is being kept in step with the server. It cuts the current pause short. */
  wake?: () => void;
  syncProblem?: string;
  /** Whether a conversion that fails costs the account one of its daily few. */
  hasDailyLimit?: boolean;
  isCheckingLocks?: boolean;
  listeners: Set<() => void>;
};

// It outlives the page's components, so that uploads go on while another page or the sign-in form is open.
let current: Workspace | undefined;

export function useWorkspace(accountId: string): Workspace {
  if (current?.accountId !== accountId) {
    if (current) drop(Object.assign(current, { removed: [] }), current.items);
    current = { accountId, items: [], removed: [], loaded: false, listeners: new Set() };
  }
  const workspace = current;
  const [, setVersion] = useState(0);
  useEffect(() => {
    const redraw = (): void => setVersion((version) => version + 1);
    workspace.listeners.add(redraw);
    redraw();
    return () => void workspace.listeners.delete(redraw);
  }, [workspace]);
  return workspace;
}

export function newItem(id: string, name: string): Item {
  const unchanged = { round: 0, secrets: {}, missingSecrets: [], edits: 0, savedEdits: 0 };
  return { id, name, upload: "picked", sentPercent: 0, stage: "draft", ...unchanged };
}

export function isUnsaved({ edits, savedEdits }: Item): boolean {
  return edits > savedEdits;
}

export function withUpload({ items }: Workspace, ...uploads: Upload[]): Item[] {
  return items.filter(({ upload }) => uploads.includes(upload));
}

function confirmLeaving(event: Event): void {
  event.preventDefault();
}

/** Whether closing the tab would lose something. */
function needsThisTab(workspace: Workspace): boolean {
  if (withUpload(workspace, "picked", "sending", "stalled").length > 0) return true;
  return workspace.items.some((item) => item.stage === "ordered" || (workspace.syncProblem && isUnsaved(item)));
}

export function announce(workspace: Workspace): void {
  if (needsThisTab(workspace)) addEventListener("beforeunload", confirmLeaving);
  else removeEventListener("beforeunload", confirmLeaving);
  for (const listener of workspace.listeners) listener();
}

export function update(workspace: Workspace, items: Item[], changes: Partial<Item>): void {
  for (const item of items) Object.assign(item, changes);
  announce(workspace);
}

export function drop(workspace: Workspace, items: Item[]): void {
  workspace.items = workspace.items.filter((item) => !items.includes(item));
  for (const item of items) item.abort?.();
  announce(workspace);
}

/** After files are deleted, removes the items that no longer have anything to download or to convert. */
export function forgetFiles(ids: string[]): void {
  if (!current) return;
  const gone = current.items.filter(({ file, conversion }) =>
    ids.includes(conversion?.output?.file_id ?? file?.id ?? ""),
  );
  drop(current, gone);
}

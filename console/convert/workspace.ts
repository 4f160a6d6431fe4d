import { useEffect, useState } from "preact/hooks";
import type { Conversion, FileRecord } from "./records";

/** What the form holds for one type of file. An empty value means not given. */
export type Choice = { target: string; preset: string; options: Record<string, string>; preserveMetadata: boolean };

export type Stage =
  | "picked"
  | "uploading"
  | "refused"
  | "ready"
  /** Convert was pressed, and the server has not yet accepted it. */
  | "ordered"
  | "accepted";

/** One file on the Convert page. */
export type Item = {
  source: File;
  key: number;
  stage: Stage;
  sentPercent: number;
  abort?: () => void;
  problem?: string;
  /** When a request that met a limit is sent again. */
  waitUntil?: number;
  file?: FileRecord;
  choice?: Choice;
  job?: { id: string; bulkId?: string };
  conversion?: Conversion;
  /** History refers to the upload, so taking the item off the page must not delete it. */
  inHistory?: boolean;
};

export type Fault = { option?: string; message: string };

export type Workspace = {
  accountId: string;
  items: Item[];
  /** By MIME type, as are `faults`. */
  choices: Map<string, Choice>;
  faults: Map<string, Fault>;
  nextKey: number;
  ordering: boolean;
  polling: boolean;
  pollProblem?: string;
  listeners: Set<() => void>;
};

// It outlives the page's components, so that uploads and conversions go on while another page is open.
let current: Workspace | undefined;

function emptyWorkspace(accountId: string): Workspace {
  const choices = new Map();
  const faults = new Map();
  const listeners = new Set<() => void>();
  return { accountId, items: [], choices, faults, nextKey: 0, ordering: false, polling: false, listeners };
}

export function useWorkspace(accountId: string): Workspace {
  if (current?.accountId !== accountId) {
    if (current) drop(current, current.items);
    current = emptyWorkspace(accountId);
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

function confirmLeaving(event: Event): void {
  event.preventDefault();
}

export function announce(workspace: Workspace): void {
  // These are the stages that the server cannot finish without this tab.
  if (inStage(workspace, "picked", "uploading", "ordered").length > 0) addEventListener("beforeunload", confirmLeaving);
  else removeEventListener("beforeunload", confirmLeaving);
  for (const listener of workspace.listeners) listener();
}

export function inStage({ items }: Workspace, ...stages: Stage[]): Item[] {
  return items.filter(({ stage }) => stages.includes(stage));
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

export function choose(workspace: Workspace, mime: string, choice: Choice): void {
  workspace.choices.set(mime, choice);
  workspace.faults.delete(mime);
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

import { ApiError, api } from "../api";
import { postFile, problemWith } from "../files/send-file";
import { messageOf } from "../files/wording";
import type { Batch } from "./records";
import { markUploaded, sync } from "./sync";
import { pause, waitFor } from "./waiting";
import { announce, type Item, newItem, update, type Workspace, withUpload } from "./workspace";

const AT_ONCE = 3;

async function send(workspace: Workspace, item: Item, source: File): Promise<void> {
  const sending = new AbortController();
  update(workspace, [item], { sentPercent: 0, waitUntil: undefined, abort: () => sending.abort() });
  const onProgress = (sentPercent: number): void => update(workspace, [item], { sentPercent });
  const [stored] = (await postFile<Batch>(`batch/${item.id}`, source, onProgress, sending.signal)).items;
  if (!stored) throw new Error("The file was removed while it was being uploaded.");
  markUploaded(item, stored);
  announce(workspace);
  void sync(workspace);
}

/** Whether the fault lies with the file itself, so that sending it again cannot help. */
function isAboutTheFile(error: unknown): boolean {
  return error instanceof ApiError && [400, 413, 415, 422].includes(error.status);
}

function giveUp(workspace: Workspace, item: Item, error: unknown): void {
  const problem = messageOf(error);
  if (isAboutTheFile(error)) {
    update(workspace, [item], { upload: "refused", stage: "draft", problem });
    return;
  }
  update(workspace, [item], { upload: "stalled", problem });
  // If the session has ended, this empty request brings up the sign-in form. The upload's own answer cannot tell:
  // a browser that is refused while it still sends reports only a broken connection.
  if (withUpload(workspace, "picked", "sending").length === 0) api("POST", "batch", {}).catch(() => undefined);
}

async function upload(workspace: Workspace, item: Item): Promise<void> {
  update(workspace, [item], { upload: "sending" });
  while (item.source && item.upload === "sending" && workspace.items.includes(item)) {
    try {
      await send(workspace, item, item.source);
    } catch (error) {
      const wait = waitFor(error);
      if (wait) {
        update(workspace, [item], { waitUntil: Date.now() + wait });
        await pause(wait);
      } else giveUp(workspace, item, error);
    }
  }
  startUploads(workspace);
}

function startUploads(workspace: Workspace): void {
  const free = Math.max(0, AT_ONCE - withUpload(workspace, "sending").length);
  for (const item of withUpload(workspace, "picked").slice(0, free)) void upload(workspace, item);
}

/** Ids sort in the order in which the files were added. Browsers have no `randomUUID` on plain HTTP. */
function itemId(addedAt: number, position: number): string {
  const random = crypto.getRandomValues(new Uint32Array(1)).join();
  return `${addedAt}-${String(position).padStart(6, "0")}-${random}`;
}

export function addFiles(workspace: Workspace, files: File[], maxMb: number): void {
  const now = Date.now();
  for (const source of files) {
    const problem = problemWith(source, maxMb);
    const item = newItem(itemId(now, workspace.items.length), source.name);
    workspace.items.push({ ...item, source, upload: problem ? "refused" : "picked", problem });
  }
  announce(workspace);
  startUploads(workspace);
}

export function retryUploads(workspace: Workspace, items: Item[]): void {
  update(workspace, items, { upload: "picked", problem: undefined });
  startUploads(workspace);
}

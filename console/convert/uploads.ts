import { api } from "../api";
import type { FileRecord } from "./records";
import { problemWith, sendFile } from "./send-file";
import { pause, waitFor } from "./waiting";
import { messageOf } from "./wording";
import { drop, type Item, inStage, update, type Workspace } from "./workspace";

const AT_ONCE = 3;

function send(workspace: Workspace, item: Item): Promise<FileRecord> {
  const sending = new AbortController();
  update(workspace, [item], { sentPercent: 0, waitUntil: undefined, abort: () => sending.abort() });
  return sendFile(item.source, (sentPercent) => update(workspace, [item], { sentPercent }), sending.signal);
}

async function upload(workspace: Workspace, item: Item): Promise<void> {
  update(workspace, [item], { stage: "uploading" });
  while (item.stage === "uploading" && workspace.items.includes(item)) {
    try {
      update(workspace, [item], { stage: "ready", file: await send(workspace, item) });
    } catch (error) {
      const wait = waitFor(error);
      if (wait) {
        update(workspace, [item], { waitUntil: Date.now() + wait });
        await pause(wait);
      } else update(workspace, [item], { stage: "refused", problem: messageOf(error) });
    }
  }
  startUploads(workspace);
}

function startUploads(workspace: Workspace): void {
  const free = Math.max(0, AT_ONCE - inStage(workspace, "uploading").length);
  for (const item of inStage(workspace, "picked").slice(0, free)) void upload(workspace, item);
}

export function addFiles(workspace: Workspace, files: File[], maxMb: number): void {
  const added = files.map((source): Item => {
    const problem = problemWith(source, maxMb);
    return { source, key: workspace.nextKey++, stage: problem ? "refused" : "picked", sentPercent: 0, problem };
  });
  workspace.items.push(...added);
  update(workspace, added, {});
  startUploads(workspace);
}

export function removeItem(workspace: Workspace, item: Item): void {
  drop(workspace, [item]);
  // An upload that cannot be deleted now expires by itself.
  if (item.file && !item.inHistory) api("DELETE", `files/${item.file.id}`).catch(() => undefined);
}

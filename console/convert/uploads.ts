import { ApiError, api, apiUrl, csrfHeaders } from "../api";
import type { FileRecord } from "./records";
import { pause, waitFor } from "./waiting";
import { messageOf } from "./wording";
import { drop, type Item, inStage, update, type Workspace } from "./workspace";

const AT_ONCE = 3;
const MB = 2 ** 20;

function refusalOf(request: XMLHttpRequest): ApiError {
  const { code = "unknown", message = `The server answered with status ${request.status}.` } =
    request.response?.error ?? {};
  const retryAfter = Number(request.getResponseHeader("retry-after")) || undefined;
  return new ApiError(request.status, code, message, undefined, retryAfter);
}

/** The body is built by hand, because FormData turns a quote in the name into %22. */
function formWith(file: File, boundary: string): Blob {
  const name = [...new TextEncoder().encode(file.name)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`);
  const disposition = `Content-Disposition: form-data; name="file"; filename*=UTF-8''${name.join("")}`;
  // The browser's type is a guess from the name, and a wrong guess would have the file refused.
  const head = `--${boundary}\r\n${disposition}\r\nContent-Type: application/octet-stream\r\n\r\n`;
  return new Blob([head, file, `\r\n--${boundary}--\r\n`]);
}

/** This uses XMLHttpRequest, because fetch reports no upload progress. */
function send(workspace: Workspace, item: Item): Promise<FileRecord> {
  const request = new XMLHttpRequest();
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  request.open("POST", apiUrl("files"));
  request.setRequestHeader("Content-Type", `multipart/form-data; boundary=${boundary}`);
  request.responseType = "json";
  for (const [name, value] of Object.entries(csrfHeaders())) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded, total }) =>
    update(workspace, [item], { sentPercent: Math.floor((100 * loaded) / total) });
  update(workspace, [item], { sentPercent: 0, waitUntil: undefined, abort: () => request.abort() });
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else if (request.status > 0) reject(refusalOf(request));
      else reject(new Error("The upload broke off. Check the connection, and that this is a file and not a folder."));
    };
    request.send(formWith(item.source, boundary));
  });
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

function problemWith({ size }: File, maxMb: number): string | undefined {
  if (size === 0) return "This file is empty.";
  return size > maxMb * MB ? `This file is too large. Your tier takes files of up to ${maxMb} MB.` : undefined;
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

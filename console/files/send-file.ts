import { ApiError, apiUrl, csrfHeaders } from "../api";
import type { FileRecord } from "./records";

const MB = 2 ** 20;
const BROKE_OFF = "The upload broke off. Check the connection, and that this is a file and not a folder.";

/** What can be said against a file without sending it. */
export function problemWith({ size }: File, maxMb: number): string | undefined {
  if (size === 0) return "This file is empty.";
  return size > maxMb * MB ? `This file is too large. Your tier takes files of up to ${maxMb} MB.` : undefined;
}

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

type OnProgress = (percent: number) => void;

/** Fails with an ApiError. This uses XMLHttpRequest, because fetch reports no upload progress. */
export function postFile<Reply>(
  path: string,
  file: File,
  onProgress: OnProgress,
  signal?: AbortSignal,
): Promise<Reply> {
  const request = new XMLHttpRequest();
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("-");
  request.open("POST", apiUrl(path));
  request.setRequestHeader("Content-Type", `multipart/form-data; boundary=${boundary}`);
  request.responseType = "json";
  for (const [name, value] of Object.entries(csrfHeaders())) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded, total }) => onProgress(Math.floor((100 * loaded) / total));
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      if (request.status === 201) resolve(request.response);
      else if (request.status > 0) reject(refusalOf(request));
      else reject(new ApiError(0, "unreachable", BROKE_OFF));
    };
    request.send(formWith(file, boundary));
  });
}

/** Uploads a file without putting it on the Convert page. */
export function sendFile(file: File, onProgress: OnProgress, signal?: AbortSignal): Promise<FileRecord> {
  return postFile("files", file, onProgress, signal);
}

import { sizeOf } from "./disk-folder";
import { attachment, contentRange, parseRange, unsatisfiableRange } from "./download-headers";
import { missingObject } from "./failures";
import type { Grant } from "./signed-url";

export async function sendObject(path: string, grant: Grant, request: Request): Promise<Response> {
  const size = await sizeOf(path);
  if (size === null) throw missingObject();
  // An object never changes, so its name is a strong validator; browsers need one to resume a download.
  const etag = `"${grant.object}"`;
  const ranged = request.method === "GET" && (request.headers.get("if-range") ?? etag) === etag;
  const range = parseRange(ranged ? request.headers.get("range") : null, size);
  if (range === "unsatisfiable") return unsatisfiableRange(size);
  const headers = new Headers({
    "content-type": grant.mime,
    "content-length": String(range === "whole" ? size : range.end - range.start),
    "content-disposition": attachment(grant.filename),
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-store",
    "accept-ranges": "bytes",
    etag,
  });
  if (range === "whole")
    return new Response(request.method === "HEAD" ? null : Bun.file(path).slice(0, size), { headers });
  headers.set("content-range", contentRange(range, size));
  return new Response(Bun.file(path).slice(range.start, range.end), { status: 206, headers });
}

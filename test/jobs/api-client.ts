import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileAt, ok } from "../support/client";
import { inputPath, tempDir } from "../support/folders";

export const TO_JPG = [{ op: "convert", to: "jpg" }];

export function input(name) {
  return fileAt(inputPath(name));
}

export function textFile(name, text, mime = "application/octet-stream") {
  return { name, mime, bytes: Buffer.from(text) };
}

/** The form of POST /v2/run. A field that is not a string is sent as JSON. */
export function runForm(files, steps, { assets = [], ...fields } = {}) {
  const form = new FormData();
  for (const { name, mime, bytes } of files) form.append("file", new Blob([bytes], { type: mime }), name);
  for (const { name, mime, bytes } of assets) form.append("asset", new Blob([bytes], { type: mime }), name);
  for (const [name, value] of Object.entries({ steps, ...fields })) {
    if (value !== undefined) form.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  return form;
}

export function run(user, files, steps, fields, headers) {
  return user.post("/v2/run", runForm(files, steps, fields), headers);
}

export async function ended(user, id) {
  return ok(await user.get(`/v2/jobs/${id}?wait=60`));
}

/** Queues a job of stored files, and waits for it to end. */
export async function finished(user, request) {
  return ended(user, ok(await user.post("/v2/jobs", request), 202).id);
}

export function jobOf(user, runReply) {
  return ended(user, runReply.headers.get("x-job-id"));
}

/** Writes a successful reply's body to a file, and returns its path. */
export function saved(reply, name) {
  ok(reply);
  const path = join(tempDir("reply"), name);
  writeFileSync(path, reply.bytes);
  return path;
}

/** What the service holds of the account's requests: nothing, after a refusal. */
export async function holdings(service, user) {
  return {
    objects: service.objects(),
    forms: readdirSync(join(service.dataDir, "scratch")).filter((name) => name.startsWith("form")),
    files: ok(await user.get("/v2/files")).items,
    jobs: ok(await user.get("/v2/jobs")).items,
  };
}

export const NOTHING = { objects: [], forms: [], files: [], jobs: [] };

import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { StepsTask } from "../../app/runner";

/**
 * Writes the form of POST /v2/run to `path`, and returns its content type.
 * From a file it can be sent again after a 429, and takes no memory however large the input is.
 */
export async function writeRunForm(path: string, task: StepsTask, tag: string, signal: AbortSignal): Promise<string> {
  const boundary = crypto.randomUUID();
  const fields = {
    tag,
    steps: JSON.stringify(task.steps),
    passwords: JSON.stringify(task.inputs.map(({ password }) => password ?? null)),
    preserve_metadata: String(task.preserveMetadata),
  };
  const start = (part: string): string => `--${boundary}\r\nContent-Disposition: form-data; name="${part}"`;

  async function* pieces(): AsyncGenerator<string | Uint8Array> {
    for (const [part, value] of Object.entries(fields)) yield `${start(part)}\r\n\r\n${value}\r\n`;
    for (const [part, files] of Object.entries({ file: task.inputs, asset: task.assets })) {
      for (const file of files) {
        const name = file.name.replace(/[\p{Cc}\\]/gu, "_").replaceAll('"', "%22");
        yield `${start(part)}; filename="${name}"\r\nContent-Type: application/octet-stream\r\n\r\n`;
        yield* createReadStream(file.path);
        yield "\r\n";
      }
    }
    yield `--${boundary}--\r\n`;
  }

  await pipeline(pieces(), createWriteStream(path, { mode: 0o600 }), { signal });
  return `multipart/form-data; boundary=${boundary}`;
}

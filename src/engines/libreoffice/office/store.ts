import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { OpenDocument } from "./open";
import { properties } from "./uno";

/** Stores the document with exactly these filter settings. */
export async function storeAs(
  { uno, document, worker }: OpenDocument,
  settings: Record<string, unknown>,
  destination: string,
): Promise<void> {
  await uno.call(document, "storeToURL", pathToFileURL(join(worker.outbox, "result")).href, properties(settings));
  worker.take("result", destination);
}

import { readFileSync, writeFileSync } from "node:fs";
import { unzipSync, zipSync } from "fflate";
import { ConvertdError } from "../../../core/errors";
import type { WorkerJob } from "../../../system/own-workers";

const DRAWN_PART = /(^|\/)(content|styles)\.xml$/;
const LOADING_TAG = /<(?:[^\s<>:/]+:)?(?:[\w-]*image|object|object-ole|floating-frame|plugin)\s[^<]*/g;
const LINK = /(:href\s*=\s*)("[^"]*"|'[^']*')/g;
/** A scheme, an absolute path, a step upwards, or an escape that could hide one of them. */
const LEAVES_PACKAGE = /:|^.\s*[/\\]|\.\.|&#|%2[ef]/i;

function unlinked(bytes: Buffer): Uint8Array {
  const changed: Record<string, Uint8Array> = {};
  for (const [name, part] of Object.entries(unzipSync(bytes, { filter: (entry) => DRAWN_PART.test(entry.name) }))) {
    const xml = Buffer.from(part).toString("latin1");
    const local = xml.replace(LOADING_TAG, (tag) =>
      tag.replace(LINK, (link, lead: string, url: string) => (LEAVES_PACKAGE.test(url) ? `${lead}""` : link)),
    );
    if (local !== xml) changed[name] = Buffer.from(local, "latin1");
  }
  return Object.keys(changed).length === 0 ? bytes : zipSync({ ...unzipSync(bytes), ...changed }, { level: 0 });
}

/** Impress and Calc read a linked picture from the disk, whatever the profile says. */
export async function unlinkOdfPictures(job: WorkerJob, _args: null): Promise<null> {
  const bytes = readFileSync(job.input);
  let result: Uint8Array;
  try {
    result = unlinked(bytes);
  } catch {
    throw new ConvertdError("corrupt_input", "This file is damaged or cut off, and cannot be read.");
  }
  writeFileSync(job.output, result);
  return null;
}

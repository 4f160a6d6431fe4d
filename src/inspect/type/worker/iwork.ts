import { constants, gunzipSync } from "node:zlib";
import type { FormatId } from "../../../catalog/formats";
import { MB } from "../../../core/units";
import type { Probe } from "../probe";

/** Gives the first bytes of a zip's entry. */
type ReadStart = (name: string) => Promise<Buffer>;

const NAMESPACES: Record<string, FormatId> = { sl: "pages", ls: "numbers" };
const SLIDE_PART = /^index\/(master|template)?slide[^/]*\.iwa$/;
/** The number 10000, as the type of the first object. Numbers and Keynote both give theirs the type 1. */
const PAGES_ROOT = Buffer.from([0x08, 0x90, 0x4e]);
const FIRST_OBJECT_BYTES = 24;

function gunzippedStart(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: 2 * MB });
  } catch {
    return Buffer.alloc(0);
  }
}

/** Until 2013 the document was one XML file. Other programs have an index.xml too, so its root decides. */
function typeOfIndex(start: Buffer): FormatId | undefined {
  const xml = start.toString("latin1");
  const prefix = /<(sl|ls):document\b/.exec(xml)?.[1];
  return prefix && xml.includes("developer.apple.com/namespaces") ? NAMESPACES[prefix] : undefined;
}

/** Which of Apple's programs wrote a zip with these entries, if any did. The names are in lower case. */
export async function iworkType(probe: Probe, names: string[], readStart: ReadStart): Promise<FormatId | undefined> {
  const claimed = probe.claimed("pages", "numbers", "key");
  // A locked file hides what it holds, and so does one that keeps its parts in a zip of their own.
  if (names.includes(".iwpv2") || names.includes(".iwpv") || names.includes("index.zip")) return claimed;
  if (names.includes("index/document.iwa")) {
    if (names.some((name) => SLIDE_PART.test(name))) return "key";
    const start = await readStart("index/document.iwa");
    return start.subarray(0, FIRST_OBJECT_BYTES).includes(PAGES_ROOT) ? "pages" : (claimed ?? "numbers");
  }
  if (names.includes("index.apxl") || names.includes("index.apxl.gz")) return "key";
  if (names.includes("index.xml")) return typeOfIndex(await readStart("index.xml"));
  if (names.includes("index.xml.gz")) return typeOfIndex(gunzippedStart(await readStart("index.xml.gz")));
  return undefined;
}

import { linkedObjects } from "../../worker/linked";
import type { Dict, Objects, Value } from "../../worker/objects";
import type { Streams } from "../../worker/streams";
import { appearancesOf, type Placements } from "./placements";

const SHAREABLE_TYPES = ["/Font", "/FontDescriptor", "/Encoding", "/ExtGState"];
const COLOUR_SPACES = ["/ICCBased", "/Indexed", "/CalRGB", "/CalGray", "/Lab", "/Separation", "/DeviceN"];

/** Equal fonts are found to be equal only once their parts have been merged, and those nest a few levels deep. */
const MOST_ROUNDS = 8;

function redirect(value: Value | undefined, originals: ReadonlyMap<string, string>): void {
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    if (typeof item === "string") (value as Dict)[key] = originals.get(item) ?? item;
    else redirect(item, originals);
  }
}

/** Streams that an editor changes in place, so that a change to one would show in its twin. */
function editableStreams(objects: Objects): Set<Value | undefined> {
  const editable = new Set<Value | undefined>();
  objects.eachDict((dict) => {
    const contents = [dict["/Contents"], ...objects.list(dict["/Contents"])];
    const attachments = Object.values(objects.dict(dict["/EF"]) ?? {});
    for (const stream of [...contents, ...attachments, ...appearancesOf(objects, dict)]) editable.add(stream);
  });
  return editable;
}

function isShareable(objects: Objects, reference: string): boolean {
  const list = objects.list(reference);
  if (list.length === 0) return SHAREABLE_TYPES.includes(String(objects.dict(reference)?.["/Type"]));
  const isWidths = list.length > 8 && list.flat().every((item) => String(item)[0] === "#");
  return isWidths || COLOUR_SPACES.includes(String(list[0]));
}

/** Makes all uses of equal pictures, fonts, profiles and forms point to one of them. */
export async function mergeDuplicates(objects: Objects, streams: Streams): Promise<void> {
  const linked = linkedObjects(objects);
  const editable = editableStreams(objects);
  const digests = new Map<string, string>();
  for (const reference of linked) {
    const stream = streams.get(reference);
    if (editable.has(reference)) continue;
    if (stream) digests.set(reference, Bun.SHA256.hash(await stream.read(), "base64"));
    else if (isShareable(objects, reference)) digests.set(reference, "");
  }

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const firstWith = new Map<string, string>();
    const originals = new Map<string, string>();
    for (const [reference, digest] of digests) {
      const value = digest
        ? { ...objects.dict(reference), "/Length": null, "/Name": null }
        : objects.resolve(reference);
      const content = digest + JSON.stringify(value, sortedKeys);
      const first = firstWith.get(content);
      if (first) originals.set(reference, first);
      else firstWith.set(content, reference);
    }
    if (originals.size === 0) return;
    for (const reference of linked) redirect(objects.resolve(reference), originals);
    for (const duplicate of originals.keys()) digests.delete(duplicate);
  }
}

function sortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}

/** Unlinks the pages' thumbnails, which viewers draw for themselves, and pictures that are listed but never drawn. */
export function dropUnused(objects: Objects, { sizes, complete }: Placements): void {
  for (const page of objects.pages) delete objects.dict(page)?.["/Thumb"];
  if (!complete) return;
  for (const page of objects.pages) {
    const listed = objects.dict(objects.dict(objects.dict(page)?.["/Resources"])?.["/XObject"]) ?? {};
    for (const [name, entry] of Object.entries(listed)) {
      const isPicture = objects.resolve(objects.dict(entry)?.["/Subtype"]) === "/Image";
      if (isPicture && !sizes.has(String(entry))) delete listed[name];
    }
  }
}

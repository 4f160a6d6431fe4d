import type { SET_BOOKMARKS } from "../../../../catalog/operations/pdf-edits";
import type { GivenBookmark, GivenBookmarks } from "../../../../catalog/options/bookmarks";
import { ConvertdError } from "../../../../core/errors";
import { quoted } from "../../../../core/spelling";
import type { Dict, Objects, Value } from "../../worker/objects";
import { asNumber, numberIn } from "../../worker/streams";
import { asUtf16 } from "../../worker/strings";
import type { Edit } from "./edit";
import { titleFromName, titleOf } from "./title";

function destinationOf({ pages }: Objects, title: string, page: number): Value {
  const reference = pages[page - 1];
  // Null keeps the reader's zoom.
  if (reference) return [reference, "/XYZ", null, null, null];
  const message = `The bookmark ${quoted(title)} leads to page ${page}, but the last page is ${pages.length}.`;
  throw new ConvertdError("invalid_range", message, { field: "list" });
}

/** Adds bookmarks below `parent`, all of them open. Returns how many there are, with those further below. */
function addLevel(objects: Objects, bookmarks: readonly GivenBookmark[], parent: string): number {
  const above = objects.dict(parent) ?? {};
  let count = bookmarks.length;
  for (const { title, page, children } of bookmarks) {
    const item: Dict = { "/Title": asUtf16(title.toWellFormed()), "/Parent": parent };
    if (page) item["/Dest"] = destinationOf(objects, title, page);
    const reference = objects.add({ value: item });
    const previous = above["/Last"];
    if (previous) {
      item["/Prev"] = previous;
      Object.assign(objects.dict(previous) ?? {}, { "/Next": reference });
    }
    above["/First"] ??= reference;
    above["/Last"] = reference;
    count += addLevel(objects, children ?? [], reference);
  }
  if (count > 0) above["/Count"] = asNumber(count);
  return count;
}

function listFor(given: GivenBookmarks, fileName: string): GivenBookmark[] | undefined {
  if (Array.isArray(given)) return given;
  return Object.hasOwn(given, fileName) ? (given[fileName] ?? []) : undefined;
}

function replaceBookmarks(objects: Objects, bookmarks: readonly GivenBookmark[]): void {
  const { catalog } = objects;
  if (bookmarks.length > 0) {
    catalog["/Outlines"] = objects.add({ value: { "/Type": "/Outlines" } });
    addLevel(objects, bookmarks, catalog["/Outlines"]);
    return;
  }
  delete catalog["/Outlines"];
  if (catalog["/PageMode"] === "/UseOutlines") delete catalog["/PageMode"];
}

/** The bookmarks that are there keep their looks and their places on the pages. */
function addHeading(objects: Objects, title: string): void {
  const { catalog, dict } = objects;
  const old = dict(catalog["/Outlines"]) ?? {};
  replaceBookmarks(objects, [{ title, page: 1 }]);
  const root = dict(catalog["/Outlines"]) ?? {};
  const moved = new Set<Dict>();
  let showing = 0;
  for (let item = dict(old["/First"]); item && !moved.has(item); item = dict(item["/Next"])) {
    moved.add(item);
    item["/Parent"] = root["/First"] ?? null;
    showing += 1 + Math.max(0, numberIn(objects, item["/Count"]) ?? 0);
  }
  if (showing === 0) return;
  const below = { "/First": old["/First"], "/Last": old["/Last"] ?? null, "/Count": asNumber(showing) };
  Object.assign(dict(root["/First"]) ?? {}, below);
  root["/Count"] = asNumber(showing + 1);
}

export const setBookmarks: Edit<typeof SET_BOOKMARKS> = async (pdf, options, { fileName }) => {
  const { list = "{}", unlisted, under_title } = options;
  const bookmarks = listFor(JSON.parse(list), fileName);
  if (bookmarks || unlisted === "remove") replaceBookmarks(pdf.objects, bookmarks ?? []);
  if (under_title) addHeading(pdf.objects, (await titleOf(pdf)) || titleFromName(fileName));
};

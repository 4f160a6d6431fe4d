import { namedDestinations } from "./destinations";
import { type Dict, isReference, type Objects, type Value } from "./objects";

type Dropped = ReadonlySet<Value | undefined>;
type LeadsNowhere = (holder: Dict | undefined) => boolean;

function destinationTest(objects: Objects, dropped: Dropped): LeadsNowhere {
  const { dict, list, resolve } = objects;
  const named = namedDestinations(objects);
  return (holder) => {
    const action = dict(holder?.["/A"]);
    const given = resolve(holder?.["/Dest"] ?? (action?.["/S"] === "/GoTo" ? action["/D"] : undefined));
    const destination = named.get(given) ?? given;
    return dropped.has(list(dict(destination)?.["/D"] ?? destination)[0]);
  };
}

function put(dict: Dict, key: string, value: Value | undefined): void {
  if (value === undefined) delete dict[key];
  else dict[key] = value;
}

/** Returns how many bookmarks show below `parent` when it is open. A heading stays while any below it does. */
function pruneBookmarks(objects: Objects, parent: Dict, leadsNowhere: LeadsNowhere, seen: Set<Dict>): number {
  const kept: { reference: Value | undefined; item: Dict }[] = [];
  const isClosed = (item: Dict): boolean => String(objects.resolve(item["/Count"])).startsWith("#-");
  let showing = 0;
  let reference = parent["/First"];
  for (let item = objects.dict(reference); item && !seen.has(item); item = objects.dict(reference)) {
    seen.add(item);
    const below = pruneBookmarks(objects, item, leadsNowhere, seen);
    const dead = leadsNowhere(item);
    if (dead) for (const key of ["/Dest", "/A", "/SE"]) delete item[key];
    if (!dead || below > 0) {
      kept.push({ reference, item });
      showing += 1 + (isClosed(item) ? 0 : below);
    }
    reference = item["/Next"];
  }
  kept.forEach(({ item }, at) => {
    put(item, "/Prev", kept[at - 1]?.reference);
    put(item, "/Next", kept[at + 1]?.reference);
  });
  put(parent, "/First", kept[0]?.reference);
  put(parent, "/Last", kept.at(-1)?.reference);
  put(parent, "/Count", showing > 0 ? `#${isClosed(parent) ? -showing : showing}` : undefined);
  return showing;
}

function erase(objects: Objects, value: Value): void {
  if (isReference(value)) objects.replace(value, { value: null });
}

/** Prunes a tree of form fields or of tags. A branch goes with its last leaf, as it holds the value or the text. */
function pruneTree(objects: Objects, root: Dict, keys: [top: string, below: string], dropped: Dropped): void {
  const seen = new Set<Dict>();
  const survives = (node: Dict, key: string, inherited: Value | undefined): boolean => {
    const page = node["/Pg"] ?? inherited;
    const held = node[key];
    if (held === undefined || seen.has(node)) return !dropped.has(page);
    seen.add(node);
    const kids = Array.isArray(objects.resolve(held)) ? objects.list(held) : [held];
    const kept = kids.filter((kid) => {
      const child = objects.dict(kid);
      if (!dropped.has(kid) && (child ? survives(child, keys[1], page) : !dropped.has(page))) return true;
      if (child) erase(objects, kid);
      return false;
    });
    if (kept.length < kids.length) node[key] = kept;
    return kids.length === 0 ? !dropped.has(page) : kept.length > 0;
  };
  survives(root, keys[0], undefined);
}

/** Taking a page out of the page tree leaves it in the file for as long as a bookmark, link, field or tag names it. */
export function dropPages(objects: Objects, keep: readonly number[]): void {
  const { catalog, dict, list } = objects;
  const kept = new Set(keep.map((page) => objects.pages[page - 1]));
  const pages = objects.pages.filter((page) => !kept.has(page));
  if (pages.length === 0) return;
  const annotationsOf = (page: Value | undefined): Value[] => list(dict(page)?.["/Annots"]);
  const staying = new Set([...kept].flatMap(annotationsOf));
  const annotations = pages.flatMap(annotationsOf).filter((annotation) => !staying.has(annotation));
  const dropped: Dropped = new Set([...pages, ...annotations]);
  const leadsNowhere = destinationTest(objects, dropped);

  const bookmarks = dict(catalog["/Outlines"]);
  const form = dict(catalog["/AcroForm"]);
  const tags = dict(catalog["/StructTreeRoot"]);
  if (bookmarks) pruneBookmarks(objects, bookmarks, leadsNowhere, new Set());
  if (tags) pruneTree(objects, tags, ["/K", "/K"], dropped);
  if (form) {
    pruneTree(objects, form, ["/Fields", "/Kids"], dropped);
    // XFA is a second copy of the whole form, values included.
    delete form["/XFA"];
  }
  const opening = catalog["/OpenAction"] ?? null;
  if (leadsNowhere({ "/Dest": opening })) delete catalog["/OpenAction"];
  for (const reference of kept) {
    const page = dict(reference);
    const all = annotationsOf(reference);
    const live = all.filter((annotation) => !leadsNowhere(dict(annotation)));
    if (page && live.length < all.length) page["/Annots"] = live;
  }
  for (const annotation of annotations) erase(objects, annotation);
  for (const page of pages)
    objects.replace(page, { value: { "/Type": "/Page", "/MediaBox": ["#0", "#0", "#3", "#3"] } });
}

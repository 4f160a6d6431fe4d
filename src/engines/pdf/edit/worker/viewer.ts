import type { OptionsFor } from "../../../../catalog/operations/operation";
import type { SET_VIEW } from "../../../../catalog/operations/pdf-edits";
import { isPdfuaClaim } from "../../worker/claims";
import type { Dict, Objects, Value } from "../../worker/objects";
import { asNumber } from "../../worker/streams";
import { xmpOf } from "./document-xmp";
import type { Edit } from "./edit";

type View = OptionsFor<typeof SET_VIEW>;

const FITS = { page: ["/Fit"], width: ["/FitH", null], content: ["/FitBH", null] };

const LAYOUTS = {
  single: "/SinglePage",
  continuous: "/OneColumn",
  "two-columns": "/TwoColumnRight",
  "two-columns-left": "/TwoColumnLeft",
};

const PANELS = { none: "/UseNone", bookmarks: "/UseOutlines", thumbnails: "/UseThumbs" };

const PREFERENCES = [
  ["fit_window", "/FitWindow"],
  ["center_window", "/CenterWindow"],
  ["show_title", "/DisplayDocTitle"],
  ["hide_menu", "/HideMenubar"],
  ["hide_toolbar", "/HideToolbar"],
  ["hide_controls", "/HideWindowUI"],
] as const;

function setOpening({ catalog, pages, list }: Objects, { page, fit, zoom }: View): void {
  if ((page ?? fit ?? zoom) === undefined) return;
  const [earlierPage, ...earlierView] = list(catalog["/OpenAction"]);
  const target = page === undefined ? (earlierPage ?? pages[0]) : pages[Math.min(page, pages.length) - 1];
  let view: Value[] = ["/XYZ", null, null, zoom === undefined ? null : asNumber(zoom / 100)];
  if (fit) view = FITS[fit];
  else if (zoom === undefined && earlierView.length > 0) view = earlierView;
  catalog["/OpenAction"] = [target ?? null, ...view];
}

/** A PDF opens either in full screen or with a panel. In full screen, the panel is what shows afterwards. */
function setPanel({ catalog, resolve }: Objects, preferences: Dict, { panel, full_screen }: View): void {
  if ((panel ?? full_screen) === undefined) return;
  const mode = resolve(catalog["/PageMode"]);
  const wasFull = mode === "/FullScreen";
  const shown = panel ? PANELS[panel] : wasFull ? preferences["/NonFullScreenPageMode"] : mode;
  const isFull = full_screen ?? wasFull;
  catalog["/PageMode"] = isFull ? "/FullScreen" : (shown ?? null);
  preferences["/NonFullScreenPageMode"] =
    isFull && Object.values(PANELS).includes(String(shown)) ? String(shown) : null;
}

/** A bookmark counts those that show beneath it when it is open, and the count is negative while it is closed. */
function unfoldBookmarks({ catalog, dict }: Objects, levels: number): void {
  type Entry = { item: Dict; level: number; parent?: Entry; showing: number };
  const root = dict(catalog["/Outlines"]);
  if (!root) return;
  const entries: Entry[] = [{ item: root, level: 0, showing: 0 }];
  // A damaged file may link its bookmarks in a circle.
  const seen = new Set([root]);
  for (const parent of entries) {
    for (let item = dict(parent.item["/First"]); item && !seen.has(item); item = dict(item["/Next"])) {
      seen.add(item);
      entries.push({ item, level: parent.level + 1, parent, showing: 0 });
    }
  }
  for (const { item, level, parent, showing } of entries.toReversed()) {
    const isOpen = level < levels;
    if (showing > 0) item["/Count"] = asNumber(isOpen ? showing : -showing);
    if (parent) parent.showing += 1 + (isOpen ? showing : 0);
  }
}

export const setView: Edit<typeof SET_VIEW> = async (pdf, view, context) => {
  const { objects } = pdf;
  const { catalog } = objects;
  const preferences = { ...objects.dict(catalog["/ViewerPreferences"]) };
  for (const [key, name] of PREFERENCES) {
    const wanted = view[key];
    if (wanted !== undefined) preferences[name] = wanted;
  }
  if (view.show_title === false && (await xmpOf(pdf)).some(isPdfuaClaim)) {
    preferences["/DisplayDocTitle"] = true;
    context.warn("features_dropped", "show_title stays true, because the PDF is PDF/UA, which requires that.");
  }
  setOpening(objects, view);
  setPanel(objects, preferences, view);
  if (view.layout) catalog["/PageLayout"] = LAYOUTS[view.layout];
  if (view.bookmark_levels !== undefined) unfoldBookmarks(objects, view.bookmark_levels);
  catalog["/ViewerPreferences"] = preferences;
};

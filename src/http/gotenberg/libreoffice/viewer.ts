import { readBoolean, readInteger, refuse } from "../fields";
import { type Form, type FromField, from, type OrderStep, step } from "../route";

// Gotenberg numbers its choices from 0, which leaves the matter to the viewer.
const PANELS = [undefined, "bookmarks", "thumbnails"];
const FITS = [undefined, "page", "width", "content"];
const LAYOUTS = [undefined, "single", "continuous", "two-columns"];
const BY_ZOOM = 4;
const ALL_LEVELS = -1;

/** Each is off unless the form turns it on. */
const SWITCHES = {
  openInFullScreenMode: "full_screen",
  resizeWindowToInitialPage: "fit_window",
  centerWindow: "center_window",
  hideViewerMenubar: "hide_menu",
  hideViewerToolbar: "hide_toolbar",
  hideViewerWindowControls: "hide_controls",
};

function readNumbered(form: Form, field: string, max: number): number {
  return readInteger(form, field, { min: 0, max }) ?? 0;
}

function readLayout(form: Form): string | undefined {
  const layout = LAYOUTS[readNumbered(form, "pageLayout", LAYOUTS.length - 1)];
  return readBoolean(form, "firstPageOnLeft") && layout === "two-columns" ? "two-columns-left" : layout;
}

function readLevels(form: Form): number | undefined {
  const levels = readInteger(form, "openBookmarkLevels") ?? ALL_LEVELS;
  if (levels < ALL_LEVELS) refuse("openBookmarkLevels", "must be -1 for all levels, or their number");
  // The top level always shows.
  return levels === ALL_LEVELS ? undefined : Math.max(1, levels);
}

/** No step is needed for Gotenberg's defaults, which are also how LibreOffice writes a PDF. */
export function viewerSteps(form: Form): OrderStep[] {
  const magnification = readNumbered(form, "magnification", BY_ZOOM);
  const zoom = readInteger(form, "zoom") ?? 100;
  const page = readInteger(form, "initialPage", { min: 1 });
  const options: Record<string, FromField> = {
    panel: from("initialView", PANELS[readNumbered(form, "initialView", PANELS.length - 1)]),
    page: from("initialPage", page === 1 ? undefined : page),
    fit: from("magnification", FITS[magnification]),
    zoom: from("zoom", magnification === BY_ZOOM ? zoom : undefined),
    layout: from("pageLayout", readLayout(form)),
    bookmark_levels: from("openBookmarkLevels", readLevels(form)),
    show_title: from("displayPDFDocumentTitle", readBoolean(form, "displayPDFDocumentTitle")),
  };
  for (const [field, option] of Object.entries(SWITCHES)) {
    options[option] = from(field, readBoolean(form, field) || undefined);
  }
  return Object.values(options).some(({ value }) => value !== undefined) ? [step("viewer", options)] : [];
}

import { option } from "./spec";

// None has a default: what is not given stays as the PDF has it.

const OPENING = { group: "Opening" } as const;
const WINDOW = { group: "Window", type: "boolean" } as const;

export const VIEWER_OPTIONS = [
  option({
    ...OPENING,
    key: "page",
    label: "Page",
    help: "The page to open at. A shorter PDF opens at its last.",
    type: "integer",
    min: 1,
    max: 10_000_000,
  }),
  option({
    ...OPENING,
    key: "fit",
    label: "Fit",
    help: "What fills the window: the whole page, its width, or the width of its content.",
    type: "enum",
    values: ["page", "width", "content"],
  }),
  option({ ...OPENING, key: "zoom", label: "Zoom (%)", help: "Instead of fit.", type: "integer", min: 1, max: 6400 }),
  option({
    ...OPENING,
    key: "layout",
    label: "Layout",
    help: "two-columns puts the first page on the right, as in a book, and two-columns-left puts it on the left.",
    type: "enum",
    values: ["single", "continuous", "two-columns", "two-columns-left"],
  }),
  option({
    ...OPENING,
    key: "panel",
    label: "Side panel",
    help: "What shows beside the pages.",
    type: "enum",
    values: ["none", "bookmarks", "thumbnails"],
  }),
  option({
    ...OPENING,
    key: "bookmark_levels",
    label: "Bookmark levels",
    help: "How many levels of bookmarks are unfolded.",
    type: "integer",
    min: 1,
    max: 1000,
  }),
  option({ ...WINDOW, key: "full_screen", label: "Full screen", help: "Opens as a presentation." }),
  option({ ...WINDOW, key: "fit_window", label: "Fit window", help: "Gives the window the size of the first page." }),
  option({ ...WINDOW, key: "center_window", label: "Center window", help: "Puts the window in the screen's middle." }),
  option({ ...WINDOW, key: "show_title", label: "Show title", help: "Names the window by the title, not the file." }),
  option({ ...WINDOW, key: "hide_menu", label: "Hide menu", help: "Hides the menu bar." }),
  option({ ...WINDOW, key: "hide_toolbar", label: "Hide toolbar", help: "Hides the toolbars." }),
  option({ ...WINDOW, key: "hide_controls", label: "Hide controls", help: "Hides scroll bars and page controls." }),
] as const;

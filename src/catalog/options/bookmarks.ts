import { isJsonObject, jsonValue } from "./json";
import { option } from "./spec";

/** `page` counts from 1. It is 0 for a bookmark that leads to no page. */
export type Bookmark = { title: string; page: number; children: Bookmark[] };

export type GivenBookmark = { title: string; page?: number | null; children?: GivenBookmark[] | null };

/** One list for every file, or a list for each file by its name. */
export type GivenBookmarks = GivenBookmark[] | Record<string, GivenBookmark[] | null>;

const DEEPEST_BOOKMARK = 50;
const LONGEST_TITLE = 4000;

function problemOfList(list: unknown, depth: number): string | undefined {
  if (!Array.isArray(list) || !list.every(isJsonObject)) {
    return 'a JSON list such as [{"title": "Summary", "page": 1, "children": []}], or such lists by file name';
  }
  if (depth > DEEPEST_BOOKMARK) return `at most ${DEEPEST_BOOKMARK} levels deep`;
  for (const { title, page, children } of list) {
    if (typeof title !== "string" || title.length > LONGEST_TITLE) {
      return `bookmarks that each have a title, which is text of at most ${LONGEST_TITLE} characters`;
    }
    if (!Number.isInteger(page ?? 0) || Number(page) < 0) return "bookmarks whose page is a whole number, from 1";
    const problem = problemOfList(children ?? [], depth + 1);
    if (problem) return problem;
  }
  return undefined;
}

export function problemOfBookmarks(given: unknown): string | undefined {
  const lists = isJsonObject(given) ? Object.values(given).map((list) => list ?? []) : [given];
  return lists.map((list) => problemOfList(list, 0)).find(Boolean);
}

export const BOOKMARK_LIST = option({
  key: "list",
  label: "Bookmarks",
  group: "Bookmarks",
  help: "A JSON list of bookmarks, each with a title, a page and any children. Or an object of such lists, by file name.",
  ...jsonValue(problemOfBookmarks),
});

export const UNLISTED_FILES = option({
  key: "unlisted",
  label: "Files without a list",
  group: "Bookmarks",
  help: "What happens to the bookmarks of a file that has no list under its name.",
  type: "enum",
  values: ["keep", "remove"],
  default: "keep",
});

export const UNDER_TITLE = option({
  key: "under_title",
  label: "Under the title",
  group: "Bookmarks",
  help: "Puts all bookmarks beneath a new one, which has the PDF's title, or else the file's name, and leads to page 1.",
  type: "boolean",
});

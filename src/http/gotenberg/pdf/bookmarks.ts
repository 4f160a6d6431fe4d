import { readBoolean, readJson, readText, required } from "../fields";
import { type Form, from, type OrderStep, type Route, step } from "../route";
import { onEachPdf, pdfInputs } from "./each-pdf";

function writing(form: Form, options: OrderStep["options"] = {}): OrderStep {
  return step("bookmarks", { list: from("bookmarks", readText(form, "bookmarks")), ...options }, "bookmarks");
}

/** One list is for the merged PDF. Lists by file name count each file's own pages, so they are written before the merge. */
export function withBookmarks(form: Form, merge: OrderStep): OrderStep[] {
  const given = readJson(form, "bookmarks");
  const keepsOwn = readBoolean(form, "autoIndexBookmarks") ?? false;
  const under_title = readBoolean(form, "titleBookmarks") ?? false;
  if (Array.isArray(given) && given.length > 0) return [merge, writing(form)];
  if (given !== undefined && !Array.isArray(given)) {
    return [writing(form, { under_title, unlisted: keepsOwn || under_title ? "keep" : "remove" }), merge];
  }
  return under_title ? [step("bookmarks", { under_title }, "titleBookmarks"), merge] : [merge];
}

export const READ_BOOKMARKS_ROUTE: Route = {
  path: "/forms/pdfengines/bookmarks/read",
  order: (form) => ({ inputs: pdfInputs(form), steps: [step("read_bookmarks", {}, "files")], answer: { as: "json" } }),
};

export const WRITE_BOOKMARKS_ROUTE: Route = {
  path: "/forms/pdfengines/bookmarks/write",
  order(form) {
    required("bookmarks", readJson(form, "bookmarks"));
    return onEachPdf(form, [writing(form)]);
  },
};

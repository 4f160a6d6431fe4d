import { type Route, step } from "../route";
import { withBookmarks } from "./bookmarks";
import { pdfInputs } from "./each-pdf";
import { finishing } from "./finishing";

export const MERGE_ROUTE: Route = {
  path: "/forms/pdfengines/merge",
  order(form) {
    const { steps, assets } = finishing(form);
    return {
      inputs: pdfInputs(form),
      assets,
      steps: [...withBookmarks(form, step("merge", { bookmarks: false })), ...steps],
    };
  },
};

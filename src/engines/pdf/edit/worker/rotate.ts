import type { ROTATE_PAGES } from "../../../../catalog/operations/pdf-edits";
import { selectPages } from "../../selection";
import { inherited } from "../../worker/page-tree";
import { asNumber, numberIn } from "../../worker/streams";
import type { Edit } from "./edit";

export const rotate: Edit<typeof ROTATE_PAGES> = async ({ objects }, { angle, page_range }) => {
  // A page that the range names twice is turned once.
  for (const number of new Set(selectPages(page_range, objects.pages.length))) {
    const page = objects.dict(objects.pages[number - 1]);
    if (!page) continue;
    const before = numberIn(objects, inherited(objects, page, "/Rotate")) ?? 0;
    // Viewers ignore a turn that is not a multiple of 90 degrees.
    const turned = (before % 90 === 0 ? before : 0) + Number(angle);
    page["/Rotate"] = asNumber(((turned % 360) + 360) % 360);
  }
};

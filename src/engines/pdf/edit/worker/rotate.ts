import type { ROTATE_PAGES } from "../../../../catalog/operations/pdf-edits";
import { chosenPages } from "../../../../catalog/page-selection";
import type { Dict, Objects } from "../../worker/objects";
import { inherited } from "../../worker/page-tree";
import { asNumber, numberIn } from "../../worker/streams";
import type { Edit } from "./edit";

/** Adds to the turn that a page has already. `angle` is in degrees clockwise. */
export function turnPage(objects: Objects, page: Dict, angle: number): void {
  const before = numberIn(objects, inherited(objects, page, "/Rotate")) ?? 0;
  // Viewers ignore a turn that is not a multiple of 90 degrees.
  const turned = (before % 90 === 0 ? before : 0) + angle;
  page["/Rotate"] = asNumber(((turned % 360) + 360) % 360);
}

export const rotate: Edit<typeof ROTATE_PAGES> = async ({ objects }, options) => {
  // A page that the range names twice is turned once.
  for (const number of chosenPages(options, objects.pages.length)) {
    const page = objects.dict(objects.pages[number - 1]);
    if (page) turnPage(objects, page, Number(options.angle));
  }
};

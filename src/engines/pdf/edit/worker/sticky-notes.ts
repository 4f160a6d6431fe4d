import type { DRAW_STICKY_NOTES } from "../../../../catalog/operations/pdf-edits";
import { asNumber } from "../../worker/streams";
import type { Edit } from "./edit";
import { ICON_SIZE, noteIcon } from "./flatten/comment-look";
import { boxIn } from "./flatten/pen";
import { addForm, rounded } from "./page-drawing";

/** It prints, and neither grows nor turns with the page. */
const NOTE_FLAGS = 4 + 8 + 16;
/** Small enough not to hide the word beside it. */
const NOTE_SIZE = 10;

/** LibreOffice gives a comment no look, which PDF/A requires, and a pop-up, which viewers make without being told. */
export const drawStickyNotes: Edit<typeof DRAW_STICKY_NOTES> = async (pdf) => {
  const { objects } = pdf;
  const look = await addForm(pdf, [0, 0, ICON_SIZE, ICON_SIZE], {}, noteIcon(0, ICON_SIZE));
  for (const page of objects.pages.map(objects.dict)) {
    if (!page?.["/Annots"]) continue;
    const kept = objects.list(page["/Annots"]).filter((each) => objects.dict(each)?.["/Subtype"] !== "/Popup");
    page["/Annots"] = kept;
    for (const note of kept.map(objects.dict)) {
      if (note?.["/Subtype"] !== "/Text") continue;
      const [left, , , top] = boxIn(objects, note["/Rect"]);
      const box = [left, top - NOTE_SIZE, left + NOTE_SIZE, top].map((side) => asNumber(rounded(side)));
      Object.assign(note, { "/Popup": null, "/Rect": box, "/F": asNumber(NOTE_FLAGS), "/AP": { "/N": look } });
    }
  }
};

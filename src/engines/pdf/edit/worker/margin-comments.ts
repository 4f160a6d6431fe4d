import type { PRINT_COMMENTS } from "../../../../catalog/operations/pdf-edits";
import type { Dict, Objects } from "../../worker/objects";
import { asNumber } from "../../worker/streams";
import { textOf } from "../../worker/strings";
import type { Edit } from "./edit";
import { boxIn } from "./flatten/pen";
import { heightInBox, showInBox } from "./flatten/text-box";
import { addForm, drawOnPage, operands, rounded, viewOf } from "./page-drawing";
import { drawStickyNotes } from "./sticky-notes";
import { TextSetter } from "./text";

// LibreOffice's pages are upright and start at the origin, so a page's view is also its user space.

/** In points. */
const MARGIN = { width: 170, edge: 12, gap: 6, padding: 4 };
const TEXT_WIDTH = MARGIN.width - 2 * MARGIN.edge - 2 * MARGIN.padding;
const FONT_SIZE = 8;
/** LibreOffice 7.4 adds it, and makes one up for a comment that has none. */
const DATE_AFTER_AUTHOR = /, [\d./-]+,[^,]*$/;
const CARD_COLOURS = "1 0.97 0.8 rg 0.8 0.6 0.1 RG 0.5 w";

/** `x` and `y` are the place that it is about, and `height` is that of its card. */
type Comment = { text: string; x: number; y: number; height: number };

const isNote = (annotation: Dict | undefined): annotation is Dict => annotation?.["/Subtype"] === "/Text";

function commentsOn(objects: Objects, page: Dict, setter: TextSetter): Comment[] {
  const notes = objects.list(page["/Annots"]).map(objects.dict).filter(isNote);
  const comments = notes.map((note) => {
    const author = textOf(objects.resolve(note["/T"])).replace(DATE_AFTER_AUTHOR, "");
    const text = `${author}\n${textOf(objects.resolve(note["/Contents"]))}`.trim();
    const [x, , , y] = boxIn(objects, note["/Rect"]);
    return { text, x, y, height: heightInBox(setter, text, TEXT_WIDTH, FONT_SIZE) + 2 * MARGIN.padding };
  });
  return comments.sort((one, other) => other.y - one.y || one.x - other.x);
}

const spaceFor = (comments: Comment[]): number => comments.reduce((sum, { height }) => sum + height + MARGIN.gap, 0);

/** Fills as many columns of cards as it takes, so that none is lost on a crowded page. */
function inColumns(comments: Comment[], room: number): Comment[][] {
  const columns: Comment[][] = [];
  for (const comment of comments) {
    const last = columns.at(-1);
    if (last && spaceFor([...last, comment]) <= room) last.push(comment);
    else columns.push([{ ...comment, height: Math.min(comment.height, room) }]);
  }
  return columns;
}

/** Each card is level with its place, as far as the others leave room. Only the first column has lines to the places. */
function drawColumn(setter: TextSetter, comments: Comment[], left: number, pageTop: number, hasLines: boolean): string {
  const { edge, gap, padding } = MARGIN;
  let free = pageTop - edge;
  const cards = comments.map(({ text, x, y, height }, at) => {
    const top = Math.min(free, Math.max(y, edge + spaceFor(comments.slice(at))));
    free = top - height - gap;
    const box = [left + padding, top - height + padding, left + padding + TEXT_WIDTH, top - padding] as const;
    const line = `[2 2] 0 d ${operands([x, y])} m ${operands([left - edge, y])} l ${operands([left, top])} l S`;
    const card = `${operands([left, top - height, TEXT_WIDTH + 2 * padding, height])} re B`;
    const words = showInBox(setter, { text, box, size: FONT_SIZE, alignment: 0, multiline: true });
    return `q ${CARD_COLOURS} ${card} ${hasLines ? line : ""} 0 g\n${words}Q\n`;
  });
  return cards.join("");
}

export const printComments: Edit<typeof PRINT_COMMENTS> = async (pdf, { comments: keepsNotes }, context) => {
  const { objects } = pdf;
  const pages = objects.pages.map(objects.dict).filter((page) => page !== undefined);
  if (!pages.some((page) => objects.list(page["/Annots"]).map(objects.dict).some(isNote))) return;
  // A screen reader skips the margin, so a tagged file needs its notes.
  const dropsNotes = !keepsNotes && !objects.catalog["/StructTreeRoot"];
  const setter = await TextSetter.open(pdf, {});
  for (const page of pages) {
    const { width, height } = viewOf(objects, page);
    const columns = inColumns(commentsOn(objects, page, setter), height - 2 * MARGIN.edge);
    const box = [0, 0, width + MARGIN.width * Math.max(1, columns.length), height] as const;
    page["/MediaBox"] = box.map((side) => asNumber(rounded(side)));
    if (columns.length === 0) continue;
    const drawn = columns.map((column, at) =>
      drawColumn(setter, column, width + at * MARGIN.width + MARGIN.edge, height, at === 0),
    );
    const form = await addForm(pdf, box, { "/Font": setter.fonts }, drawn.join(""));
    await drawOnPage(pdf, page, { form, artifact: true });
    if (!dropsNotes) continue;
    const isOfComment = (each: Dict | undefined): boolean => each?.["/Subtype"] === "/Popup" || isNote(each);
    page["/Annots"] = objects.list(page["/Annots"]).filter((each) => !isOfComment(objects.dict(each)));
  }
  await setter.finish(context);
  if (!dropsNotes && !keepsNotes) await drawStickyNotes(pdf, {}, context);
};

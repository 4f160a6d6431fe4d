import { decodeHTML } from "entities";
import { addText, type Place, type Reading, unsure } from "./reading";

const NOT_TEXT = /<(head|style|script|title)\b.*?(?:<\/\1>|$)|<!--.*?(?:-->|$)/gis;
const INLINE_TAG = /<\/?(?:span|font|[abius]|em|strong)\b[^<>]*>/gi;
const MAY_HIDE = /display\s*:\s*none|visibility\s*:\s*hidden|mso-hide|\shidden[\s=>]/i;

/** Styles are not worked out, so all of a page that hides anything is unsure. */
export function readHtml(html: string, place: Place, reading: Reading): void {
  const text = html
    .replace(NOT_TEXT, " ")
    .replace(INLINE_TAG, "")
    .replace(/<[^<>]*>/g, "\n");
  addText(reading, MAY_HIDE.test(html) ? unsure(place) : place, `${decodeHTML(text)}\n`);
}

import { type DecimalMark, readNumber } from "../numbers";
import { readDate, readTime } from "./dates";

// What one cell of delimited text looks like. Its column decides what it becomes.

/** A `code` is digits that a number would spoil: with leading zeros, or more of them than a number holds. */
export type Look = "number" | "code" | "boolean" | "date" | "time" | "missing" | "text";

const CODE = /^(?:0\d+|\d{16,})$/;
/** `1E5` alone is as likely to be a part's number. */
const SCIENTIFIC = /^-?\d(?:[.,]\d+e[+-]?|e[+-])\d{1,2}$/i;
const SPACED_THOUSANDS = /^-?[1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3}){1,4}$/;
const MISSING = /^(?:n\/?a|null|none|nan|[-–—?.]+|#[\w/]+[!?]?)$/i;

/** Brings the other ways to write a sign, and a fraction without its 0, to the usual one. */
export function plainSigns(text: string): string {
  if (/^\d.*\d$/.test(text)) return text;
  return text
    .replace(/^\u2212/, "-")
    .replace(/^\((\d[\d.,]*[.,]\d+)\)$|^(\d[\d.,]*[.,]\d+)-$/, "-$1$2")
    .replace(/^\+(?=\d{1,6}(?:[.,]\d{1,6})?$)/, "")
    .replace(/^(-?)(?=\.\d+$)/, (sign) => `${sign}0`);
}

/** The number as JSON spells it. */
export function numberIn(text: string, mark: DecimalMark | undefined, delimiter: string): string | undefined {
  if (SCIENTIFIC.test(text)) return String(Number(text.replace(",", ".")));
  // Ordinary spaces could be those of a phone number, unless the numbers around it have a decimal comma.
  if (SPACED_THOUSANDS.test(text) && (mark === "," || !text.includes(" "))) return text.replace(/\s/g, "");
  const number = readNumber(plainSigns(text), mark, delimiter);
  return number && String(Number(number.value));
}

/** `text` has no space around it. */
export function lookOf(text: string): Look {
  if (/^(?:true|false)$/i.test(text)) return "boolean";
  if (MISSING.test(text)) return "missing";
  if (!/\d/.test(text)) return "text";
  if (CODE.test(text)) return "code";
  if (numberIn(text, ",", ",") !== undefined) return "number";
  if (readDate(text)) return "date";
  return readTime(text) ? "time" : "text";
}

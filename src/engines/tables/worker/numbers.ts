export type DecimalMark = "." | ",";

/** `value` is in XML's spelling. The rest says how to print it as it was written. */
export type WrittenNumber = { value: string; decimals: number; grouped: boolean; locale: string };

/** A locale stands for a pair of marks. Digits grouped by spaces need decimals, or they could be a phone number. */
const NOTATIONS = [
  { mark: ".", locale: "en-US", pattern: /^(-?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.(\d+))?$/ },
  { mark: ",", locale: "de-DE", pattern: /^(-?)(0|[1-9]\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/ },
  { mark: ",", locale: "fr-FR", pattern: /^(-?)([1-9]\d{0,2}(?:[ \u00a0\u202f]\d{3})+),(\d+)$/ },
  { mark: ".", locale: "de-CH", pattern: /^(-?)([1-9]\d{0,2}(?:['’]\d{3})+)(?:\.(\d+))?$/ },
] as const;

/** Addresses and phone numbers such as 192.168.100.200 and 612.345.678. */
const DOTTED_ID = /^\d+(?:\.\d{3}){2,}$/;
const IP_ADDRESS = /^\d{1,3}(?:\.[0-2]\d\d){3}$/;
const EXACT_DIGITS = 15;
const MAX_DECIMALS = 20;

/** Most numbers are written so, and mean the same in every notation that allows them. */
const COMMON = /^-?[1-9]\d{0,11}(?:\.\d\d?)?$/;
const NUMBER_CHARACTERS = /^-?\d[\d.,'’ \u00a0\u202f]*$/;

const notationsOf = (text: string): (typeof NOTATIONS)[number][] =>
  text.length < 40 && NUMBER_CHARACTERS.test(text) ? NOTATIONS.filter(({ pattern }) => pattern.test(text)) : [];

/** The decimal mark that a cell proves: `1,5` does, `1,500` does not. */
export function provenMark(cell: string): DecimalMark | undefined {
  if (COMMON.test(cell)) return cell.includes(".") ? "." : undefined;
  const notations = notationsOf(cell.trim());
  return notations.length === 1 && !DOTTED_ID.test(cell.trim()) ? notations[0]?.mark : undefined;
}

/** `votes` is above 0 for a decimal point, and below for a comma. */
export const majority = (votes: number): DecimalMark | undefined => (votes === 0 ? undefined : votes > 0 ? "." : ",");

/** Reads a plain number. `mark` is what the cells around it prove, and settles `1,500` and `1.500`. */
export function readNumber(cell: string, mark: DecimalMark | undefined, delimiter: string): WrittenNumber | undefined {
  const text = cell.trim();
  if (COMMON.test(text)) {
    const point = text.indexOf(".");
    return { value: text, decimals: point < 0 ? 0 : text.length - point - 1, grouped: false, locale: "en-US" };
  }
  const notations = notationsOf(text);
  if (notations.length === 0) return undefined;
  const preferred = /^-?\d+$/.test(text) ? "." : (mark ?? (delimiter === ";" && text.includes(",") ? "," : "."));
  const notation = notations.find((each) => each.mark === preferred) ?? notations[0];
  if (!notation || IP_ADDRESS.test(text) || (mark !== "," && DOTTED_ID.test(text))) return undefined;
  const [, sign = "", written = "", fraction = ""] = notation.pattern.exec(text) ?? [];
  const whole = written.replace(/\D/g, "");
  const value = `${sign}${whole}${fraction && `.${fraction}`}`;
  const digits = (whole + fraction).replace(/^0+/, "").length;
  // Programs print a computed fraction with up to 17 digits, and it is still a number.
  const fits = digits <= EXACT_DIGITS || (fraction !== "" && String(Number(value)) === value);
  if (!fits || fraction.length > MAX_DECIMALS || (sign && digits === 0)) return undefined;
  return { value, decimals: fraction.length, grouped: whole !== written, locale: notation.locale };
}

/** A plain decimal number with the 15 significant digits that a spreadsheet keeps. A half is rounded away from zero. */
export function roundedAsInSheet(value: string): string {
  if (value.length <= EXACT_DIGITS) return value;
  const [mantissa = "", exponent] = Math.abs(Number(value)).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  if (digits.length <= EXACT_DIGITS) return value;
  const kept = Number(digits.slice(0, EXACT_DIGITS)) + (Number(digits[EXACT_DIGITS]) >= 5 ? 1 : 0);
  return String(Math.sign(Number(value)) * Number(`${kept}e${Number(exponent) - EXACT_DIGITS + 1}`));
}

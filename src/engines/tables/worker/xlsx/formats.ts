import { child, type Element, findAll } from "../../../../readers/words/parts";

// Values are exported without their formatting, so a number format matters only for what it makes of a cell.

export type Format = {
  /** What a number in the cell is. Undefined if only LibreOffice can tell. */
  number: "number" | "date" | "time" | undefined;
  /** For a format such as 00000: how many digits it shows. */
  digits?: number;
  /** Whether text is shown as it is. */
  keepsText: boolean;
};

export const GENERAL: Format = { number: "number", keepsText: true };

const UNKNOWN: Format = { number: undefined, keepsText: false };

/** Formats that a workbook names by id alone. The ids that are left out depend on the language. */
const BUILT_IN: [ids: number[], Format][] = [
  [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 37, 38, 39, 40, 48, 49], GENERAL],
  [[14, 15, 16, 17, 22], { number: "date", keepsText: true }],
  [[18, 19, 20, 21, 45, 46, 47], { number: "time", keepsText: true }],
  [[41, 42, 43, 44], { number: "number", keepsText: false }],
];

/** Fixed text without digits, spacing, a colour, and a currency or language that names no other calendar or digits. */
const DECORATION =
  /"[^"\d;]*"|[\\_*][^\d;]|\[(?:Black|Blue|Cyan|Green|Magenta|Red|White|Yellow)\]|\[\$[^\]\d;-]*(?:-[\dA-F]{1,4})?\]/gi;
/** It always shows a digit, and never a leading zero before another. */
const AMOUNT = /^[-+($€£¥ ]*[#,]*0(?:\.[0#]+)?(?:E\+0+)?[%)$€£¥ ]*$/;
const NOTHING = /^[-? ]*$/;
const CLOCK = String.raw`(?:hh?:mm?(?::ss?)?|\[hh?\]:mm(?::ss)?|mm:ss)(?: ?AM/PM)?`;
const TIME = new RegExp(`^${CLOCK}$`, "i");
const DATE = new RegExp(`^(?=[^h:]*[dy])[dmy][-dmy/., ]*(?:(?!\\[)${CLOCK})?$`, "i");

function numberKind([first = "", ...others]: string[]): Format["number"] {
  const [negative = first, zero = first] = others;
  if (AMOUNT.test(first) && AMOUNT.test(negative) && (AMOUNT.test(zero) || NOTHING.test(zero))) return "number";
  if (others.length > 0) return undefined;
  if (TIME.test(first)) return "time";
  return DATE.test(first) ? "date" : undefined;
}

const LONGEST_CODE = 255;

export function formatOf(code: string): Format {
  if (/^(?:General|@)$/i.test(code)) return GENERAL;
  if (/^0{2,15}$/.test(code)) return { ...GENERAL, digits: code.length };
  if (code.length > LONGEST_CODE) return UNKNOWN;
  const sections = code.split(";");
  const forText = sections.length === 4 || sections.at(-1)?.includes("@") ? sections.pop() : "@";
  const number = sections.length <= 3 && numberKind(sections.map((section) => section.replace(DECORATION, "")));
  return number ? { number, keepsText: forText === "@" } : UNKNOWN;
}

/** The format of each cell style, from the root of styles.xml. */
export function cellFormats(styles: Element): Format[] {
  const byId = new Map(BUILT_IN.flatMap(([ids, format]) => ids.map((id) => [id, format] as const)));
  for (const { attributes } of findAll(child(styles, "numFmts"), "numFmt")) {
    const format = formatOf(attributes.formatCode ?? "");
    const isPlain = format.number === "number" && format.keepsText && !format.digits;
    byId.set(Number(attributes.numFmtId), isPlain ? GENERAL : format);
  }
  return findAll(child(styles, "cellXfs"), "xf").map(
    ({ attributes }) => byId.get(Number(attributes.numFmtId ?? 0)) ?? UNKNOWN,
  );
}

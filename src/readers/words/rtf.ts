import iconv from "iconv-lite";
import {
  addText,
  endLine,
  hidden,
  isChangingField,
  type Place,
  type Reading,
  SYMBOL_FONT,
  unsure,
  within,
} from "./reading";

const TOKEN = /\\([a-zA-Z]+)(-?\d+)? ?|((?:\\'[\da-fA-F]{2}|[^\\{}])+)|\\(.)|([{}])/gs;
const FONT = /\\f(\d+)([^;]{0,300});/g;

const WITHOUT_TEXT =
  /^(fonttbl|colortbl|stylesheet|info|pict|objdata|listtext|pntext|pntxt[ab]|sn|sv|xe|tc|txe|nonesttables|template|mmathPict)$/;
/** A group that begins with `\*` is passed over, unless it is one of these. */
const OPTIONAL_WITH_TEXT = /^(fldinst|shpinst|footnote|nesttableprops|moMath|moMathPara|ud)$/;
const LINE_END = /^(par|line|tab|cell|nestcell|row|sect|page|column|e[mn](dash|space)|bullet|[lr](dbl)?quote|mr)$/;

const CODE_PAGES: Record<string, number> = {
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};

type Font = { codePage: number | undefined; isSymbol: boolean };

type Group = {
  place: Place;
  content: "text" | "fieldCode" | "none";
  isHidden: boolean;
  isDeleted: boolean;
  font: Font | undefined;
  /** How many characters follow a Unicode one, for readers that know no Unicode. */
  fallbackLength: number;
};

function readFonts(rtf: string): Map<number, Font> {
  const fonts = new Map<number, Font>();
  for (const [, number, entry = ""] of rtf.matchAll(FONT)) {
    if (fonts.has(Number(number))) continue;
    const codePage = CODE_PAGES[/\\fcharset(\d+)/.exec(entry)?.[1] ?? ""];
    fonts.set(Number(number), { codePage, isSymbol: SYMBOL_FONT.test(entry) });
  }
  return fonts;
}

function placeAfter(word: string, place: Place, fieldCode: string): Place {
  if (/^(header|footer)[lrf]?$/.test(word))
    return { where: "a header or footer", kind: "margin", visibility: "unsure" };
  if (word === "footnote") return within(place, "the footnotes", "body");
  if (word === "shptxt") return within(place, "a text box", "shape");
  if (word === "moMath") return within(place, "an equation", "equation");
  if (word === "shprslt" || word === "upr" || word === "result") return unsure(place);
  return word === "fldrslt" && isChangingField(fieldCode) ? unsure(place) : place;
}

function toBytes(written: string): string {
  return written
    .replace(/[\r\n]/g, "")
    .replace(/\\'(..)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** `rtf` holds one character for each byte of the file. */
export function readRtf(rtf: string, place: Place, reading: Reading): void {
  const fonts = readFonts(rtf);
  const defaultFont = fonts.get(Number(/\\deff(\d+)/.exec(rtf)?.[1]));
  const codePage = /\\ansicpg([1-9]\d*)/.exec(rtf)?.[1] ?? 1252;
  const outer: Group[] = [];
  let group: Group = {
    place,
    content: "text",
    isHidden: false,
    isDeleted: false,
    font: defaultFont,
    fallbackLength: 1,
  };
  let fieldCode = "";
  let toSkip = 0;
  let isOptional = false;

  function add(text: string): void {
    if (group.content === "fieldCode") fieldCode += text;
    if (group.content !== "text" || !text) return;
    if (group.isDeleted || group.font?.isSymbol) addText(reading, unsure(group.place), text);
    else addText(reading, group.isHidden ? hidden(group.place) : group.place, text);
  }

  function obey(word: string, value: number): void {
    if (WITHOUT_TEXT.test(word) || (isOptional && !OPTIONAL_WITH_TEXT.test(word))) group.content = "none";
    else if (word === "field") fieldCode = "";
    else if (word === "fldinst") group.content = "fieldCode";
    else if (word === "v") group.isHidden = value !== 0;
    else if (word === "deleted") group.isDeleted = value !== 0;
    else if (word === "plain") Object.assign(group, { isHidden: false, isDeleted: false, font: defaultFont });
    else if (word === "f") group.font = fonts.get(value);
    else if (word === "uc") group.fallbackLength = value;
    else if (word === "u") add(String.fromCharCode(value));
    else if (LINE_END.test(word)) endLine(reading);
    else group.place = placeAfter(word, group.place, fieldCode);
    toSkip = word === "u" ? group.fallbackLength : 0;
    isOptional = false;
  }

  const tokens = new RegExp(TOKEN);
  for (let token = tokens.exec(rtf); token; token = tokens.exec(rtf)) {
    const [, word, value = "1", written, symbol, brace] = token;
    if (brace === "{") outer.push({ ...group });
    else if (brace) group = outer.pop() ?? group;
    else if (word === "bin") tokens.lastIndex += Math.max(0, Number(value));
    else if (group.content === "none") isOptional = false;
    else if (word) obey(word, Number(value));
    else if (symbol === "*") isOptional = true;
    else if (symbol) add(symbol === "-" ? "" : " ");
    else {
      const bytes = toBytes(written ?? "").slice(toSkip);
      const encoding = `cp${group.font?.codePage ?? codePage}`;
      add(/[\x80-\xff]/.test(bytes) ? iconv.decode(Buffer.from(bytes, "latin1"), encoding) : bytes);
      toSkip = 0;
    }
  }
}

import * as dingbats from "dingbat-to-unicode";
import iconv from "iconv-lite";
import { StandardFontEmbedder } from "pdf-lib";
import type { Dict, Objects } from "../../../../worker/objects";
import { numberIn } from "../../../../worker/streams";

// A simple font's encoding gives a glyph's name, such as /adieresis, for each one-byte code.

export type Encoding = (string | undefined)[];

/** Adobe's standard encoding from code 161 on. A space stands for an unused code. */
const STANDARD_UPPER_HALF =
  "¡¢£⁄¥ƒ§¤'“«‹›ﬁﬂ –†‡· ¶•‚„”»…‰ ¿ `´ˆ˜¯˘˙¨ ˚¸ ˝˛ˇ—                Æ ª    ŁØŒº     æ   ı  łøœß";

/** The names in the standard and Mac encodings that Windows' encoding lacks. */
const FURTHER_NAMES = {
  fi: "ﬁ",
  fl: "ﬂ",
  breve: "˘",
  dotaccent: "˙",
  ring: "˚",
  hungarumlaut: "˝",
  ogonek: "˛",
  caron: "ˇ",
  Lslash: "Ł",
  lslash: "ł",
  dotlessi: "ı",
};

export const standardMetrics = (name: string): StandardFontEmbedder => StandardFontEmbedder.for(name as never);

function glyphsOf(standardFont: string): { code: number; name: string; letter: string }[] {
  const { encoding } = standardMetrics(standardFont);
  return encoding.supportedCodePoints.map((point) => {
    const { code, name } = encoding.encodeUnicodeCodePoint(point);
    return { code, name: `/${name}`, letter: String.fromCodePoint(point) };
  });
}

function makeTables() {
  const further = Object.entries(FURTHER_NAMES).map(([name, letter]) => ({ name: `/${name}`, letter }));
  const known = [...glyphsOf("ZapfDingbats"), ...glyphsOf("Symbol"), ...glyphsOf("Helvetica"), ...further];
  const names = new Map(known.map(({ name, letter }) => [letter, name]));
  const letters = new Map(known.toReversed().map(({ name, letter }) => [name, letter]));
  const inOrder = (text: string): Encoding =>
    [...text].map((letter, code) => (letter === " " && code !== 32 ? undefined : names.get(letter)));
  function builtIn(standardFont: string): Encoding {
    const encoding: Encoding = [];
    for (const { code, name } of glyphsOf(standardFont)) encoding[code] = name;
    return encoding;
  }
  const bytes = Buffer.from([...Array(256).keys()]);
  const lowerHalf = bytes.toString("latin1", 0, 161).replace("'", "’").replace("`", "‘").replace("\xa0", " ");
  const encodings: Record<string, Encoding> = {
    "/StandardEncoding": inOrder(lowerHalf + STANDARD_UPPER_HALF),
    "/WinAnsiEncoding": builtIn("Helvetica"),
    "/MacRomanEncoding": inOrder(iconv.decode(bytes, "macintosh").replace("€", "¤")),
    "/Symbol": builtIn("Symbol"),
    "/ZapfDingbats": builtIn("ZapfDingbats"),
  };
  return { letters, encodings };
}

let madeTables: ReturnType<typeof makeTables> | undefined;

function tables(): ReturnType<typeof makeTables> {
  madeTables ??= makeTables();
  return madeTables;
}

export const namedEncoding = (name: string | undefined): Encoding | undefined => tables().encodings[name ?? ""];

export function letterNamed(name: string | undefined): string | undefined {
  const digits = /^\/(?:uni([\dA-F]{4})|u([\dA-F]{4,5}))$/.exec(name ?? "");
  return digits
    ? String.fromCodePoint(Number.parseInt(digits[1] ?? digits[2] ?? "", 16))
    : tables().letters.get(name ?? "");
}

/** For Wingdings and Webdings, gives the symbol at each code. Their stated encoding would make letters of them. */
export function pictureFontNamed(name: string): ((code: number) => string | undefined) | undefined {
  const [, family, number] = /(wingdings|webdings)[ _-]?([23])?/i.exec(name) ?? [];
  if (!family) return undefined;
  return (code) => dingbats.codePoint(number ? `${family} ${number}` : family, code)?.string;
}

/** What a font's dictionary says. Without a `base`, the font program has its own. */
export function statedEncoding(objects: Objects, font: Dict): { base?: string; differences: Encoding } {
  const stated = objects.dict(font["/Encoding"]);
  const base = objects.resolve(stated ? stated["/BaseEncoding"] : font["/Encoding"]);
  const differences: Encoding = [];
  let code = 0;
  for (const item of objects.list(stated?.["/Differences"])) {
    const start = numberIn(objects, item);
    if (start !== undefined) code = start;
    else if (code >= 0 && code < 256) differences[code++] = String(objects.resolve(item));
  }
  return { base: typeof base === "string" ? base : undefined, differences };
}

import { type Document, Text } from "domhandler";
import { descendants, nodesOf, replaceWith } from "../../../readers/xml-tree";
import { childNamed } from "./package";

/** The letters of the fonts Symbol and Wingdings that text often uses, by their code. */
const SYMBOLS: Record<string, Record<number, string | undefined>> = {
  Symbol: {
    ...Object.fromEntries([..."ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"].map((letter, at) => [0x41 + at, letter])),
    ...Object.fromEntries([..."αβχδεφγηιϕκλμνοπθρστυϖωξψζ"].map((letter, at) => [0x61 + at, letter])),
    ...{ 45: "−", 163: "≤", 165: "∞", 174: "→", 176: "°", 177: "±", 179: "≥", 180: "×", 183: "•", 185: "≠", 187: "≈" },
  },
  Wingdings: { 74: "☺", 111: "☐", 168: "☐", 223: "←", 224: "→", 251: "✗", 252: "✓", 253: "☒", 254: "☑" },
};

/** Word keeps the signs of a picture font in this range, which Unicode leaves to private use. */
const PRIVATE_SIGN = /[\uf020-\uf0ff]/g;
const PICTURE_FONT = /^Symbol$|dings/i;

/** Returns how many signs have no letter in Unicode that we know, and were left out. */
export function writeSymbolsAsText(part: Document): number {
  let unknown = 0;
  function letterOf(font: string, code: number): string {
    const isOrdinary = code >= 0x20 && code < 0xd800 && !PICTURE_FONT.test(font);
    const letter = isOrdinary ? String.fromCharCode(code) : SYMBOLS[font]?.[code % 0x100];
    if (!letter) unknown++;
    return letter ?? "";
  }

  for (const symbol of descendants(part, "w:sym")) {
    const letter = letterOf(symbol.attribs["w:font"] ?? "", Number.parseInt(symbol.attribs["w:char"] ?? "", 16));
    replaceWith(symbol, nodesOf(`<w:t>${Bun.escapeHTML(letter)}</w:t>`));
  }
  for (const run of descendants(part, "w:r")) {
    const font = childNamed(childNamed(run, "w:rPr"), "w:rFonts")?.attribs["w:ascii"] ?? "";
    const text = childNamed(run, "w:t")?.children[0];
    if (!PICTURE_FONT.test(font) || !(text instanceof Text)) continue;
    text.data = text.data.replace(PRIVATE_SIGN, (sign) => letterOf(font, sign.charCodeAt(0)));
  }
  return unknown;
}

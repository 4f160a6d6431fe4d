import type { Dict } from "../../../../worker/objects";
import { textOf } from "../../../../worker/strings";
import { toUnicodeMap } from "../../../../worker/to-unicode";
import type { Conforming } from "../conforming";
import { letterNamed, namedEncoding, statedEncoding } from "./encodings";

// PDF/UA, and PDF/A's levels a and u, want every glyph that is shown to stand for some text.

/** Viewers know the text of every character in these sets. */
const KNOWN_COLLECTIONS = ["GB1", "CNS1", "Japan1", "Korea1"];
const NO_TEXT = /^$|[\0\uFEFF\uFFFE]/;
const NO_COMMON_TEXT = /^$|[\0\uFEFF\uFFFE\p{Co}]/u;
const ZERO_WIDTH_SPACE = "\u200B";
const CODES_IN_RANGE = 0x1_0000;

const decode = (hex: string): string =>
  new TextDecoder("utf-16be" as Bun.Encoding, { ignoreBOM: true }).decode(
    Buffer.from(hex.replace(/\W/g, "").padStart(4, "0"), "hex"),
  );

const sections = (map: string, kind: string): string[] =>
  map
    .split(`begin${kind}`)
    .slice(1)
    .map((rest) => rest.split(`end${kind}`, 1)[0] ?? "");

/** The text that a font's ToUnicode table gives to each of the wanted codes. */
export function readToUnicode(map: string, wanted: ReadonlySet<number>): Map<number, string> {
  const texts = new Map<number, string>();
  const pairs = sections(map, "bfchar").join("\n");
  for (const [, code = "", text = ""] of pairs.matchAll(/<(\w{2,8})>\s*<([\w ]*)>/g)) {
    if (wanted.has(Number.parseInt(code, 16))) texts.set(Number.parseInt(code, 16), decode(text));
  }
  const ranges = sections(map, "bfrange").join("\n");
  let left = 4 * CODES_IN_RANGE;
  for (const [, low = "", high = "", first, list] of ranges.matchAll(
    /<(\w{2,8})>\s*<(\w{2,8})>\s*(?:<([\w ]*)>|\[([^[\]]*)\])/g,
  )) {
    const [start, end] = [Number.parseInt(low, 16), Number.parseInt(high, 16)];
    const listed = list?.match(/<[\w ]*>/g);
    const text = decode(first ?? "");
    for (let step = 0; start + step <= end && left-- > 0; step++) {
      if (!wanted.has(start + step)) continue;
      const counted = text.slice(0, -1) + String.fromCharCode(text.charCodeAt(text.length - 1) + step);
      texts.set(start + step, listed ? decode(listed[step] ?? "") : counted);
    }
  }
  return texts;
}

function hasKnownCollection({ pdf: { objects } }: Conforming, font: Dict): boolean {
  const system = objects.dict(objects.dict(objects.list(font["/DescendantFonts"])[0])?.["/CIDSystemInfo"]);
  return KNOWN_COLLECTIONS.includes(textOf(objects.resolve(system?.["/Ordering"])));
}

/** The text that a simple font's own encoding gives to a code. */
function textByName({ pdf: { objects } }: Conforming, font: Dict): (code: number) => string | undefined {
  const { base, differences } = statedEncoding(objects, font);
  return (code) => letterNamed(differences[code] ?? namedEncoding(base)?.[code]);
}

/** Says whether every code now has its text. */
async function mendFont(
  job: Conforming,
  font: Dict,
  shown: ReadonlyMap<string, boolean>,
  unfit: RegExp,
): Promise<boolean> {
  const lengths = new Set([...shown.keys()].map((code) => code.length));
  const codes = new Map(
    [...shown].map(([code, isSpelled]) => [Buffer.from(code, "latin1").readUIntBE(0, code.length), isSpelled]),
  );
  const map = (await job.pdf.streamData(font["/ToUnicode"]))?.toString("latin1");
  const isComposite = font["/DescendantFonts"] !== undefined;
  if (map === undefined && isComposite && hasKnownCollection(job, font)) return true;
  const texts = readToUnicode(map ?? "", new Set(codes.keys()));
  const lacking = [...codes].filter(([code]) => unfit.test(texts.get(code) ?? ""));
  if (lacking.length === 0) return true;
  const named = isComposite ? () => undefined : textByName(job, font);
  for (const [code, isSpelledOut] of lacking) {
    // A glyph may be only part of a letter, or several letters. The page then gives the text beside it.
    const text = named(code) ?? (isSpelledOut ? ZERO_WIDTH_SPACE : "");
    if (unfit.test(text)) return false;
    texts.set(code, text);
  }
  const [length] = lengths;
  if (lengths.size > 1 || (length !== 1 && length !== 2)) return false;
  // A form's fields may show other codes later, so their texts stay.
  const all = readToUnicode(map ?? "", new Set(Array(256 ** length).keys()));
  const kept = [...all].filter(([, text]) => !NO_TEXT.test(text));
  font["/ToUnicode"] = await job.pdf.addStream({}, toUnicodeMap(new Map([...kept, ...texts]), length));
  return true;
}

/** Runs once the fonts are mended. Returns the names of those with glyphs whose text is unknown. */
export async function mendUnicode(job: Conforming, refusesPrivateUse = false): Promise<string[]> {
  const names = new Set<string>();
  for (const [dict, font] of job.fonts) {
    const shown = job.shownCodes.get(font);
    if (shown && !(await mendFont(job, dict, shown, refusesPrivateUse ? NO_COMMON_TEXT : NO_TEXT)))
      names.add(font.name.replace(/^[A-Z]{6}\+/, ""));
  }
  return [...names];
}

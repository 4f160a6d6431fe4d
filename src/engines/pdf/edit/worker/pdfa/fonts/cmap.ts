import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

// A CMap cuts the text of a composite font into codes, and gives each code's CID, by which its glyph is found.

const POPPLER_CMAPS = "/usr/share/poppler/cMap";

export type CMap = {
  isVertical: boolean;
  /** Which set of characters its CIDs count. */
  collection?: { registry: string; ordering: string; supplement: number };
  /** The lowest and highest code of each length. */
  spaces: [low: string, high: string][];
  ranges: { length: number; low: number; high: number; cid: number }[];
};

const bytesOf = (hex = ""): string => Buffer.from(hex, "hex").toString("latin1");
const sections = (text: string, kind: string): string =>
  text
    .split(`begin${kind}`)
    .slice(1)
    .map((rest) => rest.split(`end${kind}`, 1)[0])
    .join("\n");

export function readCMap(text: string, base?: CMap): CMap {
  const cmap: CMap = {
    isVertical: /\/WMode\s+1/.test(text),
    spaces: [...(base?.spaces ?? [])],
    ranges: [...(base?.ranges ?? [])],
  };
  for (const [, low, high] of sections(text, "codespacerange").matchAll(/<(\w{2,8})>\s*<(\w{2,8})>/g)) {
    cmap.spaces.push([bytesOf(low), bytesOf(high)]);
  }
  const mappings = `${sections(text, "cidrange")}\n${sections(text, "cidchar")}`;
  for (const [, low = "", high = low, cid] of mappings.matchAll(/<(\w{2,8})>\s*(?:<(\w{2,8})>\s*)?(\d+)/g)) {
    const [first, last] = [Number.parseInt(low, 16), Number.parseInt(high, 16)];
    cmap.ranges.push({ length: low.length / 2, low: first, high: last, cid: Number(cid) });
  }
  const registry = /\/Registry\s*\((\w+)\)/.exec(text)?.[1];
  const ordering = /\/Ordering\s*\((\w+)\)/.exec(text)?.[1];
  const supplement = Number(/\/Supplement\s+(\d+)/.exec(text)?.[1] ?? 0);
  if (registry && ordering) cmap.collection = { registry, ordering, supplement };
  return cmap;
}

export const usedCMap = (text: string): string | undefined => /(\/[\w-]{1,40})\s+usecmap/.exec(text)?.[1];

/** The CMaps that PDF 1.7 lists, which alone need not be embedded. */
const PREDEFINED =
  /^\/((GB-EUC|GBpc-EUC|GBKp?-EUC|GBK2K|B5pc|HKscs-B5|ETen(ms)?-B5|CNS-EUC|90msp?-RKSJ|Add-RKSJ|EUC|Ext-RKSJ|KSC-EUC|KSCms-UHC(-HW)?|Uni(GB|CNS|JIS|KS)-(UCS2|UTF16)|UniJIS-UCS2-HW)-[HV]|(83pv-RKSJ|90pv-RKSJ|KSCpc-EUC)-H|[HV])$/;

export const isIdentity = (name: unknown): boolean => name === "/Identity-H" || name === "/Identity-V";

export async function predefinedCMap(name: string): Promise<CMap | undefined> {
  if (isIdentity(name)) {
    const ranges = [{ length: 2, low: 0, high: 0xffff, cid: 0 }];
    return { isVertical: name.endsWith("V"), spaces: [["\0\0", "\xff\xff"]], ranges };
  }
  if (!PREDEFINED.test(name)) return undefined;
  for (const folder of await readdir(POPPLER_CMAPS).catch(() => [])) {
    const text = await readFile(join(POPPLER_CMAPS, folder, name), "latin1").catch(() => undefined);
    if (text) return readCMap(text, await predefinedCMap(usedCMap(text) ?? ""));
  }
  return undefined;
}

export function* codesOf({ spaces }: CMap, text: string): Generator<string> {
  for (let at = 0; at < text.length; ) {
    const fits = ([low, high]: [string, string]): boolean =>
      [...low].every(
        (byte, place) => (text[at + place] ?? "") >= byte && (text[at + place] ?? "") <= (high[place] ?? ""),
      );
    const length = (spaces.length === 1 ? spaces[0] : spaces.find(fits))?.[0].length || 1;
    yield text.slice(at, at + length);
    at += length;
  }
}

export function cidOf({ ranges }: CMap, code: string): number {
  const value = Buffer.from(code, "latin1").readUIntBE(0, code.length);
  const range = ranges.findLast(({ length, low, high }) => length === code.length && value >= low && value <= high);
  return range ? range.cid + value - range.low : 0;
}

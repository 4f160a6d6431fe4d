import type { Container, Root } from "postcss";
import safeParse from "postcss-safe-parser";
import parseValue from "postcss-value-parser";

/** The text area of A4 with margins of 2 cm, in CSS pixels. */
export const PAGE = { width: 640, height: 920 };

export type Declaration = { property: string; value: string; important: boolean };

const PIXELS = new Map(
  Object.entries({
    "": 1,
    px: 1,
    pt: 4 / 3,
    pc: 16,
    in: 96,
    cm: 37.8,
    mm: 3.78,
    em: 16,
    rem: 16,
    vw: PAGE.width / 100,
    vh: PAGE.height / 100,
  }),
);

/** Nothing for a keyword or a formula, or for a percentage unless `whole` says what it is a share of. */
export function pixels(length: string | undefined, whole?: number): number | undefined {
  const [, amount, unit = ""] = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))\s*([a-z]*|%)$/i.exec(length?.trim() ?? "") ?? [];
  if (amount === undefined) return undefined;
  if (Number(amount) === 0) return 0;
  if (unit === "%") return whole === undefined ? undefined : (Number(amount) * whole) / 100;
  const factor = PIXELS.get(unit.toLowerCase());
  return factor === undefined ? undefined : Number(amount) * factor;
}

/** Reads past faults, as a browser does. */
export function parseCss(css: string): Root {
  // Old pages wrap their style sheets in the comment marks of HTML or XML.
  const unwrapped = css.replace(/<!--|-->|<!\[CDATA\[|\]\]>/g, " ");
  // Without `map: false`, postcss opens the file that a sourceMappingURL comment names.
  return safeParse(unwrapped, { map: false }) as Root;
}

export function declarationsIn(block: Container): Declaration[] {
  return (block.nodes ?? [])
    .filter((node) => node.type === "decl")
    .filter(({ raws }) => !/[*_]$/.test(raws.before ?? "")) // These marks address old versions of Internet Explorer.
    .map(({ prop, value, important }) => ({
      property: prop.startsWith("--") ? prop : prop.toLowerCase(),
      value: value.trim(),
      important: Boolean(important),
    }));
}

/** What follows `@import`: the sheet's address, and then its layer and media. */
export function parseImport(params: string): { reference: string; conditions: parseValue.Node[] } {
  const [target, ...conditions] = parseValue(params.trim()).nodes;
  const reference = target?.type === "function" ? target.nodes[0]?.value : target?.value;
  return { reference: reference ?? "", conditions };
}

/** Drops whatever could name another file. `onLink` hears of each such reference. */
export function withoutLinks(css: string, onLink: () => void): string {
  return css
    .replace(/\/\*[\s\S]*?(?:\*\/|$)|<!--|-->|<!\[CDATA\[|\]\]>/g, " ")
    .replace(/[\\<]/g, " ")
    .replace(/@import(?:\s*url\([^)]*\))?[^;]*;?|url\s*\([^)]*\)?/gi, (reference) => {
      if (!/^url\s*\(\s*["']?(data:|#)/i.test(reference)) onLink();
      return " ";
    });
}

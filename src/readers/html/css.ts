/** The text area of A4 with margins of 2 cm, in CSS pixels. */
export const PAGE = { width: 640, height: 920 };

const PIXELS: Record<string, number> = { "": 1, px: 1, pt: 4 / 3, in: 96, cm: 37.8, mm: 3.78, em: 16, rem: 16 };

/** Nothing for a percentage or a keyword. */
export function pixels(length: string | undefined): number | undefined {
  const [, amount, unit = ""] = /^\s*([\d.]+)\s*([a-z]*)\s*(?:!important\s*)?$/i.exec(length ?? "") ?? [];
  return Number(amount) * (PIXELS[unit.toLowerCase()] ?? 0) || undefined;
}

export function declared(style: string | undefined, property: string): string | undefined {
  return new RegExp(`(?:^|;)\\s*${property}\\s*:([^;]*)`, "i").exec(style ?? "")?.[1]?.trim();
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

/** Writer makes a frame of a positioned or floated box, and a frame cuts off what passes the page's end. */
export function fittingPage(css: string): string {
  return css.replace(
    /(?<![\w-])(position|float|height|width|white-space)\s*:([^;{}]*);?/gi,
    (whole, name: string, value: string) =>
      name.toLowerCase() === "width" && (pixels(value) ?? 0) <= PAGE.width ? whole : "",
  );
}

/** Keeps the rules for print and for all media. LibreOffice would misread the other nested blocks. */
export function printRules(css: string): string {
  let rules = "";
  let depth = 0;
  let start = 0;
  for (const { 0: brace, index } of css.matchAll(/[{}]/g)) {
    depth = Math.max(0, depth + (brace === "{" ? 1 : -1));
    if (depth > 0) continue;
    const rule = css.slice(start, index + 1).replace(/^\s*(@charset[^;]*;\s*)?/i, "");
    start = index + 1;
    if (/^@media\s+(only\s+)?(print|all)\s*[{,]/i.test(rule)) rules += rule.slice(rule.indexOf("{") + 1, -1);
    else if (!/^@(?!page)/i.test(rule)) rules += `${rule}\n`;
  }
  return rules;
}

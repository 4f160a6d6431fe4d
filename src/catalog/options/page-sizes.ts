/** In CSS pixels, of which an inch has 96. */
export type PaperSize = { width: number; height: number };
export type Margins = { top: number; right: number; bottom: number; left: number };

export const PIXELS_PER_INCH = 96;

const PIXELS_PER_UNIT = { px: 1, pt: 96 / 72, pc: 16, in: PIXELS_PER_INCH, cm: 96 / 2.54, mm: 96 / 25.4 };

const NAMED_PAPERS = new Map([
  ["a3", "297x420mm"],
  ["a4", "210x297mm"],
  ["a5", "148x210mm"],
  ["letter", "8.5x11in"],
  ["legal", "8.5x14in"],
]);

export const SHORTEST_SIDE = 10 * PIXELS_PER_UNIT.mm;
export const LONGEST_SIDE = 200 * PIXELS_PER_INCH;

/** A length such as `12mm` or `0.5in`, in CSS pixels. Only 0 needs no unit. */
export function parseLength(text: string): number | undefined {
  if (text === "0") return 0;
  const [, amount, unit] = /^(\d{1,6}(?:\.\d*)?|\.\d+)(px|pt|pc|in|cm|mm)$/.exec(text) ?? [];
  return unit ? Number(amount) * PIXELS_PER_UNIT[unit as keyof typeof PIXELS_PER_UNIT] : undefined;
}

/** A paper's name, or its two sides as in `210x297mm` or `8.5in x 11in`. */
export function parsePaper(text: string): PaperSize | undefined {
  const word = text.toLowerCase().replaceAll(" ", "");
  const sides = /^([\d.]+)([a-z]{2})?[x×]([\d.]+)([a-z]{2})$/.exec(NAMED_PAPERS.get(word) ?? word);
  if (!sides) return undefined;
  const width = parseLength(`${sides[1]}${sides[2] ?? sides[4]}`) ?? 0;
  const height = parseLength(`${sides[3]}${sides[4]}`) ?? 0;
  return [width, height].every((side) => side >= SHORTEST_SIDE && side <= LONGEST_SIDE) ? { width, height } : undefined;
}

/** One to four lengths, in the order of CSS. */
export function parseMargins(text: string): Margins | undefined {
  const words = text.trim().toLowerCase();
  const lengths = words.split(/[\s,]+/).map(parseLength);
  const [top, right = top, bottom = top, left = right] = lengths;
  if (lengths.length > 4 || lengths.includes(undefined)) return undefined;
  return { top, right, bottom, left } as Margins;
}

/** Pages count from 1. `last` is null for a span that runs to the end. */
export type PageSpan = { first: number; last: number | null };

const MAX_SPANS = 500;
const MAX_RANGES = 1000;

/** Reads a range such as `1,3-5,7-`. Word processors turn a typed hyphen into an en dash, so that is one too. */
export function parsePageRange(text: string): PageSpan[] | undefined {
  const spans: PageSpan[] = [];
  for (const part of text.split(",", MAX_SPANS + 1)) {
    const [, from, dash, to] = /^(\d{1,7})(?: *([-–]) *(\d{1,7})?)?$/.exec(part.trim()) ?? [];
    const first = Number(from);
    const last = dash ? (to === undefined ? null : Number(to)) : first;
    if (!(first >= 1) || (last !== null && last < first)) return undefined;
    spans.push({ first, last });
  }
  return spans.length <= MAX_SPANS ? spans : undefined;
}

/** Reads a list of ranges such as `1-2;3,5;7-`. */
export function splitRanges(text: string): string[] | undefined {
  const ranges = text.split(";", MAX_RANGES + 1);
  return ranges.length <= MAX_RANGES && ranges.every(parsePageRange) ? ranges : undefined;
}

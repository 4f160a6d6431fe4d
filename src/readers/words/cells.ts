/** Rows and columns count from 1. */
export type Area = { top: number; bottom: number; left: number; right: number };

/** A formula with one of these gives another result each time, and so may every formula that reads it. */
export const VOLATILE = /\b(NOW|TODAY|RAND\w*|CELL|INFO)\(/i;

export function columnNumber(letters: string): number {
  return [...letters].reduce((number, letter) => number * 26 + letter.charCodeAt(0) - 64, 0);
}

/** Reads a list of ranges as xlsx or ods writes it. A range may be whole rows or whole columns. */
export function parseAreas(written: string): Area[] {
  const bare = written.replace(/'[^']*'|\$/g, "").replace(/[^\s,:!]{0,100}[!.]/g, "");
  return bare.split(/[\s,]+/).flatMap((range) => {
    const match = /^([A-Z]*)(\d*)(?::([A-Z]*)(\d*))?$/.exec(range);
    if (!match || !range) return [];
    const [, left = "", top = "", right = left, bottom = top] = match;
    return {
      top: Number(top),
      bottom: Number(bottom) || Number.POSITIVE_INFINITY,
      left: columnNumber(left),
      right: columnNumber(right) || Number.POSITIVE_INFINITY,
    };
  });
}

export function isInAny(areas: Area[], row: number, column: number): boolean {
  return areas.some(({ top, bottom, left, right }) => row >= top && row <= bottom && column >= left && column <= right);
}

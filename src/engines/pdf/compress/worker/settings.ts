import type { CompressionLevel } from "../../../../catalog/options/compress";

/** How much of a picture may be given up. */
export type Loss = {
  dpi: number;
  /** For 1-bit pictures, whose text needs more dots than that of grey ones. */
  bilevelDpi: number;
  jpegQuality: number;
  /** The most pixels on a side of a photo that has no real size: one on a page that is as large as its pixels. */
  longestSide?: number;
  /** Resamples nothing, and takes nothing from a picture that is lossy already, transparent or CMYK. */
  isSparing?: true;
};

const PRINT: Loss = { dpi: 300, bilevelDpi: 600, jpegQuality: 80 };
const FULL: Loss = { ...PRINT, isSparing: true };
const EBOOK: Loss = { dpi: 150, bilevelDpi: 300, jpegQuality: 62 };
const SCREEN: Loss = { dpi: 96, bilevelDpi: 300, jpegQuality: 55 };

/** From the mildest to the strongest. In the last, 10-point print can still be read. */
const LADDER: readonly Loss[] = [
  FULL,
  PRINT,
  { dpi: 200, bilevelDpi: 300, jpegQuality: 70 },
  EBOOK,
  { dpi: 120, bilevelDpi: 300, jpegQuality: 55, longestSide: 2400 },
  SCREEN,
  { dpi: 96, bilevelDpi: 200, jpegQuality: 40, longestSide: 1600 },
  { dpi: 84, bilevelDpi: 200, jpegQuality: 30, longestSide: 1200 },
];

const LOSS_OF: Record<CompressionLevel, Loss | undefined> = {
  lossless: undefined,
  full: FULL,
  print: PRINT,
  ebook: EBOOK,
  screen: SCREEN,
};

/** The settings to try, in order. Asking for `lossless` is never overruled by a size to reach. */
export function settingsToTry(
  level: CompressionLevel,
  hasSizeToReach: boolean,
  quality?: number,
  resolution?: number,
): (Loss | undefined)[] {
  const first = LOSS_OF[level];
  if (!first) return [undefined];
  const jpegQuality = quality ?? first.jpegQuality;
  const dpi = resolution ?? first.dpi;
  const stronger = hasSizeToReach ? LADDER.slice(LADDER.indexOf(first) + 1) : [];
  const noBetter = stronger.map((loss) => ({
    ...loss,
    dpi: Math.min(loss.dpi, dpi),
    jpegQuality: Math.min(loss.jpegQuality, jpegQuality),
  }));
  return [{ ...first, dpi, bilevelDpi: Math.max(first.bilevelDpi, dpi), jpegQuality }, ...noBetter];
}

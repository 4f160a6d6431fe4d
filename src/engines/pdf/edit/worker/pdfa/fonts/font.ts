/** One code of a text, and what must happen to it. */
export type Glyph = {
  /** How far it moves the text on, in thousandths of the font's size. */
  width: number;
  /** The width that the mended font will state, if that is another. The text then makes up the difference. */
  newWidth?: number;
  /** PDF/A forbids showing a glyph that the font lacks, so the code is taken out. */
  isMissing?: boolean;
};

/** A font while the pages that use it are read. */
export type Font = {
  name: string;
  /** Why it cannot be shown in PDF/A. Its pages then become pictures. It may be found only as glyphs are asked for. */
  fault?: string;
  isVertical?: boolean;
  /** Cuts a string into its codes. */
  split(text: string): Iterable<string>;
  glyph(code: string, isVisible: boolean): Glyph;
  /** Mends the font for the glyphs that were asked for. */
  mend(): Promise<void>;
  /** Leaves of a font with a fault only what invisible text needs. */
  empty(): Promise<void>;
};

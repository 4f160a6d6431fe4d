import type { ConverterContext } from "../context";

/** What an engine needs in order to see the operator's fonts beside the system's. */
export type Fonts = { read: readonly string[]; env: Record<string, string> };

export function openFonts(_context: ConverterContext, _fontDir: string): Fonts {
  return { read: [], env: {} };
}

const MAPPINGS_IN_BLOCK = 100;

export const hexOfCode = (code: number, bytes = 2): string => code.toString(16).padStart(bytes * 2, "0");

export const hexOfText = (text: string): string => Buffer.from(text, "utf16le").swap16().toString("hex");

/** The table by which a reader extracts a font's text. `bytes` is the length of each code. */
export function toUnicodeMap(texts: Iterable<readonly [code: number, text: string]>, bytes: 1 | 2): string {
  const mappings = [...texts].map(([code, text]) => `<${hexOfCode(code, bytes)}> <${hexOfText(text)}>`);
  const blocks: string[] = [];
  while (mappings.length > 0) {
    const block = mappings.splice(0, MAPPINGS_IN_BLOCK);
    blocks.push(`${block.length} beginbfchar`, ...block, "endbfchar");
  }
  return [
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
    "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
    `1 begincodespacerange <${"00".repeat(bytes)}> <${"ff".repeat(bytes)}> endcodespacerange`,
    ...blocks,
    "endcmap CMapName currentdict /CMap defineresource pop end end\n",
  ].join("\n");
}

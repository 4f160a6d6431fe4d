// A PDF names the glyphs of a CID-keyed CFF font, which most Chinese, Japanese and Korean ones are, by their CIDs.

const ESCAPE = 12;
const CHARSET = "15";
const REGISTRY = "12 30";

/** Where the first item of a list starts, and where the list ends. */
function readList(cff: Buffer, start: number): { first: number; end: number } {
  const count = cff.readUInt16BE(start);
  const offsetSize = cff.readUInt8(start + 2);
  const first = start + 3 + (count + 1) * offsetSize;
  return { first, end: first + cff.readUIntBE(first - offsetSize, offsetSize) - 1 };
}

/** Each operator of the font's top dictionary, with its last operand if that is a whole number. */
function readTopDictionary(cff: Buffer): Map<string, number> {
  const names = readList(cff, cff.readUInt8(2));
  const { first, end } = readList(cff, names.end);
  const entries = new Map<string, number>();
  let operand = 0;
  for (let at = first; at < end; ) {
    const byte = cff.readUInt8(at++);
    if (byte === ESCAPE) entries.set(`${byte} ${cff[at++]}`, operand);
    else if (byte < 28) entries.set(`${byte}`, operand);
    else if (byte < 30) {
      const size = byte === 28 ? 2 : 4;
      operand = cff.readIntBE(at, size);
      at += size;
    } else if (byte === 30) {
      // A real number ends with a half byte of ones.
      while ((cff.readUInt8(at++) & 0xf) !== 0xf);
    } else if (byte < 247) operand = byte - 139;
    else if (byte < 251) operand = (byte - 247) * 256 + cff.readUInt8(at++) + 108;
    else operand = -(byte - 251) * 256 - cff.readUInt8(at++) - 108;
  }
  return entries;
}

/** The CID of each glyph, or undefined for a font that is not CID-keyed. */
export function readCids(cff: Buffer, glyphCount: number): number[] | undefined {
  const top = readTopDictionary(cff);
  const start = top.get(CHARSET);
  if (!top.has(REGISTRY) || !start) return undefined;
  // The format's number is also the size of the count that follows each CID.
  const countSize = cff.readUInt8(start);
  const cids = [0];
  for (let at = start + 1; cids.length < glyphCount; at += 2 + countSize) {
    const following = countSize === 0 ? 0 : cff.readUIntBE(at + 2, countSize);
    for (let step = 0; step <= following; step++) cids.push(cff.readUInt16BE(at) + step);
  }
  return cids;
}

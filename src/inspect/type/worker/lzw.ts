const HEADER_BYTES = 3;
const FLAGS_OFFSET = 2;
const RESERVES_CLEAR_CODE = 0x80;
const FIRST_CODE_BITS = 9;

/**
 * The first bytes of a file that Unix compress wrote, which is enough to see a tar's header. gzip unpacks the whole.
 * The table of codes is never full or cleared this early, so neither case is handled.
 */
export function uncompressStart(packed: Buffer, length: number): Buffer {
  const table = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte));
  if (packed.readUInt8(FLAGS_OFFSET) & RESERVES_CLEAR_CODE) table.push("");
  const padded = Buffer.concat([packed, Buffer.alloc(2)]);
  let content = "";
  let previous = "";
  let bits = FIRST_CODE_BITS;
  for (let at = HEADER_BYTES * 8; content.length < length && at + bits <= packed.length * 8; ) {
    const code = (padded.readUIntLE(at >> 3, 3) >> (at & 7)) & (2 ** bits - 1);
    at += bits;
    const text = code === table.length ? previous + previous.charAt(0) : table[code];
    if (!text) throw new RangeError("The compressed data is damaged.");
    if (previous) table.push(previous + text.charAt(0));
    if (table.length === 2 ** bits) bits++;
    content += text;
    previous = text;
  }
  return Buffer.from(content, "latin1");
}

// The layout of a ustar header, which the reader and the writer share.

export const BLOCK_BYTES = 512;

export type Field = { start: number; length: number };

export const FIELDS = {
  path: { start: 0, length: 100 },
  mode: { start: 100, length: 8 },
  uid: { start: 108, length: 8 },
  gid: { start: 116, length: 8 },
  size: { start: 124, length: 12 },
  mtime: { start: 136, length: 12 },
  checksum: { start: 148, length: 8 },
  flag: { start: 156, length: 1 },
  linkpath: { start: 157, length: 100 },
  magic: { start: 257, length: 6 },
  uname: { start: 265, length: 32 },
  gname: { start: 297, length: 32 },
  prefix: { start: 345, length: 155 },
} satisfies Record<string, Field>;

/** A pax record that replaces a field has the field's name as its key. */
export type FieldName = keyof typeof FIELDS;

/** How many zeros follow a body, to fill its last block. */
export function padding(size: number): number {
  return (BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES;
}

/** The sum of a header's bytes, with spaces in place of the checksum itself. */
export function checksum(header: Uint8Array): number {
  const { start, length } = FIELDS.checksum;
  let sum = 0;
  for (let at = 0; at < BLOCK_BYTES; at++) sum += at >= start && at < start + length ? 32 : (header[at] ?? 0);
  return sum;
}

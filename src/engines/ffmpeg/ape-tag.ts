import type { ByteSource } from "../../core/storage";

const APE_MARK = "APETAGEX";
/** An APE tag ends with a footer, and may start with a header of the same length. */
const FOOTER_BYTES = 32;
const ID3V1_BYTES = 128;

export type ApeTag = {
  /** The offset at which the sound ends and the tag starts. */
  start: number;
  /** The length of the ID3v1 tag that follows it, or 0 if none does. */
  id3Bytes: number;
};

/** Finds an APE tag at the end of a file. */
export async function findApeTag(source: ByteSource): Promise<ApeTag | undefined> {
  const tailBytes = FOOTER_BYTES + ID3V1_BYTES;
  if (source.size < tailBytes) return undefined;
  const tail = Buffer.from(await source.read(source.size - tailBytes, tailBytes));
  const id3Bytes = tail.toString("latin1", FOOTER_BYTES, FOOTER_BYTES + 3) === "TAG" ? ID3V1_BYTES : 0;
  const footer = tail.subarray(ID3V1_BYTES - id3Bytes);
  if (footer.toString("latin1", 0, APE_MARK.length) !== APE_MARK) return undefined;

  const hasHeader = footer.readUInt32LE(20) >= 2 ** 31;
  const tagBytes = footer.readUInt32LE(12) + (hasHeader ? FOOTER_BYTES : 0);
  const start = source.size - id3Bytes - tagBytes;
  if (start <= 0) return undefined;
  if (hasHeader) {
    const header = Buffer.from(await source.read(start, APE_MARK.length));
    if (header.toString("latin1") !== APE_MARK) return undefined;
  }
  return { start, id3Bytes };
}

import type { ByteSource } from "../../core/storage";
import { bytesAt } from "./ending";

/** A box, chunk or element: its name, and where its content starts and ends. */
export type Part = { name: string; start: number; end: number };

/** Reads the part whose header is `head`, and lies at the offset `at`. */
type PartHeader = (head: Buffer, at: number) => Part;

/** No header has this many parts in a row, unless it was made to keep a reader busy. */
const MAX_PARTS = 4096;

export const whole = (file: ByteSource, start = 0): Part => ({ name: "", start, end: file.size });
export const contentOf = (file: ByteSource, part: Part | undefined, length: number): Promise<Buffer> =>
  part ? bytesAt(file, part.start, length) : Promise.resolve(Buffer.alloc(length));
export const named = (parts: Part[], name: string): Part | undefined => parts.find((part) => part.name === name);

/** The parts inside `parent`, up to the first one that is named `last`. */
export async function partsOf(
  file: ByteSource,
  parent: Part | undefined,
  header: PartHeader,
  last?: string,
): Promise<Part[]> {
  const parts: Part[] = [];
  for (let at = parent?.start ?? 0; parent && at < parent.end && parts.length < MAX_PARTS; ) {
    const part = header(await bytesAt(file, at, 16), at);
    parts.push(part);
    if (part.name === last || part.end <= at) break;
    at = part.end;
  }
  return parts;
}

export const isoBox: PartHeader = (head, at) => {
  const isLarge = head.readUInt32BE(0) === 1;
  const size = isLarge ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE(0);
  return { name: head.toString("latin1", 4, 8), start: at + (isLarge ? 16 : 8), end: at + size };
};

/** A list is named by its type. */
export const riffChunk: PartHeader = (head, at) => {
  const size = head.readUInt32LE(4);
  const nameAt = head.toString("latin1", 0, 4) === "LIST" ? 8 : 0;
  const name = head.toString("latin1", nameAt, nameAt + 4);
  return { name, start: at + (nameAt ? 12 : 8), end: at + 8 + size + (size % 2) };
};

export const ebmlElement: PartHeader = (head, at) => {
  const widthAt = (offset: number): number => Math.min(8, Math.clz32(head.readUInt8(offset)) - 23);
  const idBytes = widthAt(0);
  const sizeBytes = widthAt(idBytes);
  const size = BigInt.asUintN(7 * sizeBytes, BigInt(`0x${head.toString("hex", idBytes, idBytes + sizeBytes)}`));
  const start = at + idBytes + sizeBytes;
  return { name: head.toString("hex", 0, idBytes), start, end: start + Number(size) };
};

/** The sample rate that each number in an AAC header stands for. */
export const AAC_RATE_CODES = [96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350];

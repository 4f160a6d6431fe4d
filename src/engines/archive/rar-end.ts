import { stat } from "node:fs/promises";
import type { Task } from "../../catalog/engine";
import { byteReader, fileRange } from "./bytes";
import { corrupt } from "./entry";

const END_SEARCH = 4096;
/** In hex: the end block of each version, from its type or size on. */
const RAR5_END = /^(?:..)*03050[04]00(?:00)*$/;
const RAR4_END = /^(?:..)*7b..[048c]0(?:07|09|0b|0d|0e|12|14)00(?:..){0,13}(?:00)*$/;

/** bsdtar takes a RAR that is cut between two entries for a whole one. */
export async function checkRarEnd({ input, warn }: Task): Promise<void> {
  const { size } = await stat(input);
  const length = Math.min(size, END_SEARCH);
  const tail = (await byteReader(fileRange(input, size - length, length)).take(length)).toString("hex");
  const isRar5 = (await byteReader(fileRange(input, 0, 7)).take(7))[6] === 1;
  if (isRar5 && !RAR5_END.test(tail)) throw corrupt("its end marker is missing, or it is one volume of several");
  if (!isRar5 && !RAR4_END.test(tail)) {
    warn("end_marker_missing", "The RAR has no end marker. It is either very old or cut off after its last entry.");
  }
}

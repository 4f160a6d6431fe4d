import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { errnoOf } from "../../core/errors";
import { KB } from "../../core/units";
import { onDisk } from "./names";

const CHUNK_BYTES = 256 * KB;
/** A link or a pipe may have taken the file's place since it was listed. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Stands for the hash of a file that we may not read. */
export const UNREADABLE = "";

/** Returns a file's SHA-256. With `copyPath`, it also writes there the very bytes that it hashed. */
export async function readInput(path: string, signal: AbortSignal, copyPath?: string): Promise<string> {
  await using source = await open(onDisk(path), READ_FLAGS).catch((error) => {
    if (errnoOf(error) === "EACCES") return undefined;
    throw error;
  });
  if (!source) return UNREADABLE;
  await using copy = copyPath === undefined ? undefined : await open(copyPath, "wx");
  const hasher = new Bun.CryptoHasher("sha256");
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (;;) {
    signal.throwIfAborted();
    const { bytesRead } = await source.read(buffer, 0, CHUNK_BYTES, null);
    if (bytesRead === 0) return hasher.digest("hex");
    hasher.update(buffer.subarray(0, bytesRead));
    await copy?.appendFile(buffer.subarray(0, bytesRead));
  }
}

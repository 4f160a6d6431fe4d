import { dlopen } from "bun:ffi";
import { fstatSync } from "node:fs";
import { SMALL_FILE_BYTES } from "../core/file-writes";

const SYNC_FILE_RANGE_WRITE = 2;
const SYMBOLS = { sync_file_range: { args: ["int", "i64", "i64", "u32"], returns: "int" } } as const;

let libc: ReturnType<typeof dlopen<typeof SYMBOLS>> | undefined;

/**
 * Sends a small file on its way to the disk, and does not wait. Files that are flushed afterwards then share one commit
 * of the file system's journal. This promises nothing: only the flush does, and it still reports any failure.
 */
export function startWriting(descriptor: number): void {
  const stats = fstatSync(descriptor);
  // A large file could fill the disk's queue, and then this thread would wait after all.
  if (!stats.isFile() || stats.size > SMALL_FILE_BYTES) return;
  libc ??= dlopen("libc.so.6", SYMBOLS);
  libc.symbols.sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

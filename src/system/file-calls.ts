import { dlopen, read } from "bun:ffi";
import { lstatSync, renameSync } from "node:fs";
import { constants } from "node:os";

// Two system calls that node:fs lacks.

const AT_FDCWD = -100;
const RENAME_NOREPLACE = 1;
const LOCK_EX = 2;
const LOCK_NB = 4;

const SYMBOLS = {
  renameat2: { args: ["int", "ptr", "int", "ptr", "u32"], returns: "int" },
  flock: { args: ["int", "int"], returns: "int" },
  __errno_location: { args: [], returns: "ptr" },
} as const;

let library: ReturnType<typeof dlopen<typeof SYMBOLS>> | undefined;

function libc(): NonNullable<typeof library>["symbols"] {
  library ??= dlopen("libc.so.6", SYMBOLS);
  return library.symbols;
}

const terminated = (path: Buffer): Buffer => Buffer.concat([path, Buffer.of(0)]);

/** Renames in one step, unless something has the new name. Returns whether it did. */
export function renameIfFree(from: Buffer, to: Buffer): boolean {
  if (libc().renameat2(AT_FDCWD, terminated(from), AT_FDCWD, terminated(to), RENAME_NOREPLACE) === 0) return true;
  // NFS lacks that flag. Any other failure happens again here, and is then thrown with its usual message.
  if (lstatSync(to, { throwIfNoEntry: false })) return false;
  renameSync(from, to);
  return true;
}

/** Locks a file until the descriptor is closed or the process ends, however it ends. */
export function tryLock(descriptor: number): "locked" | "busy" | "unsupported" {
  const errno = libc().__errno_location();
  if (libc().flock(descriptor, LOCK_EX | LOCK_NB) === 0) return "locked";
  // SMB answers EACCES for a lock that another machine holds.
  const busy: number[] = [constants.errno.EAGAIN, constants.errno.EACCES];
  return errno && busy.includes(read.i32(errno)) ? "busy" : "unsupported";
}

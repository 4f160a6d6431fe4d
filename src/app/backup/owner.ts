import { lchownSync, statSync } from "node:fs";

/** Returns a function that gives a path to the folder's owner, so that a server can use what root has written. */
export function ownerKeeper(folder: string): (path: string) => void {
  const { uid, gid } = statSync(folder);
  return process.geteuid?.() === 0 ? (path) => lchownSync(path, uid, gid) : () => {};
}

import { constants, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { KB } from "../../core/units";
import { nameFromBytes } from "./names";

// Signs that a file which has stopped changing is still not whole.

const HEAD_BYTES = 8;
const TAIL_BYTES = KB;
/** Files of most formats never end in so many zeros, and one that was preallocated does until its last write. */
const ZERO_BYTES = 64;

/** How a file starts, and what is near its end once it is whole. A reader would make the best of half of one. */
const ENDINGS: [start: string, end: string][] = [
  ["%PDF-", "%%EOF"],
  ["\xff\xd8\xff", "\xff\xd9"],
  ["\x89PNG", "IEND"],
  ["PK\x03\x04", "PK\x05\x06"],
];

/** It compares a few bytes at each end, and parses nothing. */
export async function looksUnfinished(file: Blob): Promise<boolean> {
  const textOf = async (part: Blob): Promise<string> => Buffer.from(await part.arrayBuffer()).toString("latin1");
  const head = await textOf(file.slice(0, HEAD_BYTES));
  const tail = await textOf(file.slice(Math.max(0, file.size - TAIL_BYTES)));
  const ending = ENDINGS.find(([start]) => head.startsWith(start));
  if (!ending) return tail === "" || tail.endsWith("\0".repeat(ZERO_BYTES));
  return !tail.includes(ending[1]);
}

/** A process may end, or be another user's. */
function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The files under `folder` that a process has open for writing. Only root sees those of other users' processes. */
export function filesBeingWritten(folder: string): Set<string> {
  const paths = new Set<string>();
  const processes = unlessGone(() => readdirSync("/proc").filter((name) => /^\d+$/.test(name))) ?? [];
  for (const pid of processes) {
    for (const descriptor of unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const link = `/proc/${pid}/fd/${descriptor}`;
      const target = unlessGone(() => readlinkSync(link, "latin1")) ?? "";
      if (!target.startsWith("/")) continue;
      const parts = target.split("/").map((part) => nameFromBytes(Buffer.from(part, "latin1")));
      const path = parts.join("/");
      if (!path.startsWith(`${folder}/`)) continue;
      // The link's own mode tells how the file was opened.
      if ((unlessGone(() => lstatSync(link).mode) ?? 0) & constants.S_IWUSR) paths.add(path.slice(folder.length + 1));
    }
  }
  return paths;
}

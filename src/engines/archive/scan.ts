import { rmSync } from "node:fs";
import { join } from "node:path";
import type { RunContext } from "../../catalog/engine";
import { mapConcurrently } from "../../core/concurrency";
import type { ByteRange } from "../../core/file-source";

// clamd answers OK for a container that it cannot open, and may skip members of one that it can. So it is sent each
// member as a file of its own, which is also what a signature made of a whole file's hash needs.

/** The file in which the worker leaves the members' contents, end to end. */
export const SCAN_COPY_NAME = "contents";

const SCANS_AT_ONCE = 4;
/** What each scan adds to the time limit. */
const SECONDS_PER_MEMBER = 0.05;

/** Throws unless every member may pass. `sizes` divides the copy in `folder`. */
export async function scanMembers(context: RunContext, folder: string, sizes: readonly number[]): Promise<void> {
  const path = join(folder, SCAN_COPY_NAME);
  const members: ByteRange[] = [];
  let start = 0;
  for (const size of sizes) {
    if (size > 0) members.push({ start, size });
    start += size;
  }
  context.extendTimeout(members.length * SECONDS_PER_MEMBER);
  let done = 0;
  await mapConcurrently(members, SCANS_AT_ONCE, async (member) => {
    context.signal.throwIfAborted();
    await context.scan(path, member);
    context.progress(++done / members.length);
  });
  rmSync(path);
}

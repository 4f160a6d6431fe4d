import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bytes, Member, Members } from "./entry";
import { SCAN_COPY_NAME } from "./scan";

/**
 * Hands `use` the members, and copies their contents end to end into one file in `folder` as they pass.
 * Returns the size of each. A link's target counts as content, because some systems unpack it as a file.
 */
export async function withScanCopy(
  folder: string,
  members: Members,
  use: (members: Members) => Promise<void>,
): Promise<number[]> {
  mkdirSync(folder, { recursive: true });
  const copy = openSync(join(folder, SCAN_COPY_NAME), "wx");
  const sizes: number[] = [];

  async function* copiedBody(body: Bytes): Bytes {
    let size = 0;
    for await (const chunk of body) {
      writeFileSync(copy, chunk);
      size += chunk.length;
      yield chunk;
    }
    sizes.push(size);
  }

  async function* copiedMembers(): AsyncGenerator<Member> {
    for await (const { entry, body } of members) {
      if (entry.kind === "symlink") {
        writeFileSync(copy, entry.link);
        sizes.push(Buffer.byteLength(entry.link));
      }
      yield { entry, body: body && copiedBody(body) };
    }
  }

  try {
    await use(copiedMembers());
    return sizes;
  } finally {
    closeSync(copy);
  }
}

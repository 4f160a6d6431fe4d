import { join } from "node:path";
import { fileRange, save } from "../bytes";
import type { Entry, Member, Members } from "../entry";
import type { Job, Target } from "../job";
import { checkSize } from "../rules";
import { writeTar } from "./tar";

/** Members saved as one tar. A zip or a 7z holds no hard links and no name twice, so they must all be known first. */
export type Spool = {
  path: string;
  /** The last entry of each name, with where its body lies in the tar. Hard links have become copies. */
  entries: Map<string, Entry & { offset: number }>;
  /** Whether the tar holds exactly `entries`, and so can be packed as it is. */
  isExact: boolean;
};

export async function spoolMembers(job: Job, members: Members, target: Target): Promise<Spool> {
  const spool: Spool = { path: join(job.folder, "spool.tar"), entries: new Map(), isExact: true };
  let bytes = 0;
  let copies = 0;
  function onEntry(entry: Entry, offset: number): void {
    const original = entry.kind === "hardlink" ? spool.entries.get(entry.link) : undefined;
    if (original || spool.entries.has(entry.name)) spool.isExact = false;
    if (original) copies++;
    bytes += (original ?? entry).size;
    checkSize(job.settings, bytes);
    spool.entries.set(entry.name, original ? { ...original, name: entry.name } : { ...entry, offset });
  }
  await save(spool.path, writeTar(members, { forBsdtar: true, onEntry }));
  if (copies > 0) job.warn("hard_links_copied", `A ${target.format} has no hard links. Stored as copies: ${copies}.`);
  return spool;
}

export async function* spooledMembers({ path, entries }: Spool): AsyncGenerator<Member> {
  for (const entry of entries.values()) yield { entry, body: fileRange(path, entry.offset, entry.size) };
}

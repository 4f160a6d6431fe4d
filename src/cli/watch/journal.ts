import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { MB } from "../../core/units";
import { note } from "../files/report";
import { entryAt, writeWhole } from "./disk";
import { isPlainPath } from "./names";

// One small file for each input that is being worked on. It holds no option and no password.

const LARGEST_ENTRY_BYTES = 16 * MB;
const ENTRY_NAME = /^([\da-f-]{36})\.json$/;

const Remark = Type.Object({ code: Type.String(), message: Type.String() });

const Verdict = Type.Object({
  /** The names of the staged results, in order. An archive's files are one result, a folder. */
  results: Type.Array(Type.String()),
  warnings: Type.Array(Remark),
  error: Type.Union([Remark, Type.Null()]),
});

const Entry = Type.Object({
  /** It also is the job's tag and idempotency key on a server. */
  id: Type.String(),
  /** Where the input was found, inside the watched folder. */
  path: Type.String(),
  /** Of the bytes that are converted. It is empty for a file that may not be read. */
  sha256: Type.String(),
  /** How often work on it began and the watcher did not live to see it end. */
  interruptions: Type.Integer(),
  /** Whether a server may have been sent it. */
  isSent: Type.Boolean(),
  /** It is written once the results are safely staged. */
  verdict: Type.Optional(Verdict),
  /** From here on, the entry has nothing to do with any file at `path`. */
  isClosing: Type.Boolean(),
});

export type Verdict = Static<typeof Verdict>;
export type Entry = Static<typeof Entry>;

export type Journal = {
  load(): Promise<void>;
  entries(): Entry[];
  /** The entry of the file that lies at this path. */
  openEntry(path: string): Entry | undefined;
  /** Changes `entry` only once the change is on the disk. */
  save(entry: Entry, changes?: Partial<Entry>): Promise<void>;
  remove(entry: Entry): Promise<void>;
  /** Where an input lies between leaving its place and arriving in done/ or failed/. */
  heldPath(entry: Entry): string;
  draftPath(entry: Entry): string;
};

/** Whoever can write to the folder can write an entry, so none may name a path outside it. */
export function parseEntry(id: string, text: string): Entry | undefined {
  let entry: unknown;
  try {
    entry = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!Value.Check(Entry, entry) || entry.id !== id) return undefined;
  return [entry.path, ...(entry.verdict?.results ?? [])].every(isPlainPath) ? entry : undefined;
}

export function openJournal(folder: string): Journal {
  const known = new Map<string, Entry>();
  const pathOf = (id: string): string => join(folder, `${id}.json`);
  const draftPath = ({ id }: Entry): string => join(folder, `${id}.draft`);

  async function read(id: string): Promise<void> {
    const file = entryAt(pathOf(id));
    const isReadable = file?.isFile() && file.size <= LARGEST_ENTRY_BYTES;
    const entry = isReadable && parseEntry(id, await readFile(pathOf(id), "utf8"));
    if (entry) known.set(id, entry);
    else note(`${pathOf(id)} is damaged, and is ignored. If ${id}.input lies beside it, drop that file in again.`);
  }

  return {
    async load() {
      known.clear();
      for (const name of await readdir(folder)) {
        const id = ENTRY_NAME.exec(name)?.[1];
        if (id) await read(id);
        else if (name.endsWith(".draft")) await rm(join(folder, name), { force: true });
      }
    },
    entries: () => [...known.values()],
    openEntry: (path) => known.values().find((entry) => entry.path === path && !entry.isClosing),
    async save(entry, changes) {
      await writeWhole(pathOf(entry.id), draftPath(entry), JSON.stringify({ ...entry, ...changes }));
      known.set(entry.id, Object.assign(entry, changes));
    },
    async remove(entry) {
      await rm(draftPath(entry), { force: true });
      await rm(pathOf(entry.id), { force: true });
      known.delete(entry.id);
    },
    heldPath: ({ id }) => join(folder, `${id}.input`),
    draftPath,
  };
}

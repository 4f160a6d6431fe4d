import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { MB } from "../../core/units";
import { drain } from "./bytes";
import { corrupt, type Entry, type Member, type Members } from "./entry";
import type { ArchiveSettings, Job } from "./job";

// The limits, and the rules that make an archive's entries safe to unpack.

export const MAX_PATH_BYTES = 4095;
/** Every name is held in memory, so their total is bounded too. */
const NAME_BYTES_PER_ENTRY = 256;

/** What `checked` has met so far: devices and FIFOs, which it leaves out, and names that it has seen before. */
export type Tally = { specials: number; duplicates: number };

export function checkSize({ max_unpacked_mb }: ArchiveSettings, bytes: number): void {
  if (bytes <= max_unpacked_mb * MB) return;
  const message = `The archive unpacks to more than ${max_unpacked_mb} MB, the server's max_unpacked_mb limit.`;
  throw new ConvertdError("limit_exceeded", message);
}

export function checkCount({ max_entries }: ArchiveSettings, count: number, nameBytes = 0): void {
  if (count <= max_entries && nameBytes <= MB + max_entries * NAME_BYTES_PER_ENTRY) return;
  const what = count > max_entries ? `more than ${max_entries} entries,` : "more text in its names than fits";
  throw new ConvertdError("limit_exceeded", `The archive has ${what} the server's max_entries limit.`);
}

export function checkResultSize({ limits }: Job, bytes: number): void {
  if (bytes <= limits.fileSizeMb * MB) return;
  const message = `The result is larger than ${limits.fileSizeMb} MB, the server's max_output_mb limit.`;
  throw new ConvertdError("limit_exceeded", message);
}

function unsafe(name: string, why: string): ConvertdError {
  return new ConvertdError("unsafe_input", `The path ${quoted(name)} ${why}.`);
}

/** Removes "." and empty parts, so the archive's root becomes "". */
function cleanPath(name: string): string {
  if (Buffer.byteLength(name) > MAX_PATH_BYTES || name.includes("\0")) throw corrupt("a name is not a valid path");
  const path = name
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
  const isAbsolute = path !== "" && /^(?:\/|[a-z]:[/\\])/i.test(name);
  if (isAbsolute || path.split(/[/\\]/).includes("..")) throw unsafe(name, "leaves the archive");
  return path;
}

/** Passes on the members that are safe to unpack, within the limits. A body is never longer than its entry says. */
export async function* checked(settings: ArchiveSettings, members: Members, tally: Tally): AsyncGenerator<Member> {
  const kinds = new Map<string, Entry["kind"]>();
  let count = 0;
  let bytes = 0;
  let nameBytes = 0;

  /** Records what a path is, for the entry named `by`. Returns whether the path was already known. */
  function claim(path: string, kind: Entry["kind"], by: string): boolean {
    const earlier = kinds.get(path);
    if (earlier === kind) return true;
    if (earlier && (earlier === "symlink" || kind === "symlink")) throw unsafe(by, "would be written through a link");
    if (earlier) throw corrupt(`${quoted(path)} is both a file and a folder`);
    kinds.set(path, kind);
    nameBytes += path.length;
    checkCount(settings, kinds.size, nameBytes);
    return false;
  }

  function claimFoldersOf(name: string): void {
    for (let end = name.lastIndexOf("/"); end > 0; end = name.lastIndexOf("/", end - 1)) {
      if (claim(name.slice(0, end), "folder", name)) return;
    }
  }

  /** A hard link is of the kind that it points to. */
  function kindOf({ kind, name, link }: Entry): Entry["kind"] {
    if (kind === "symlink" && (!link || link.includes("\0"))) throw corrupt("a link has no valid target");
    if (kind !== "hardlink") return kind;
    const linked = kinds.get(link);
    if (!linked || linked === "folder") throw corrupt(`the link ${quoted(name)} has no file`);
    return linked;
  }

  for await (const { entry, body } of members) {
    const name = cleanPath(entry.name);
    const isRoot = name === "";
    count++;
    bytes += entry.size;
    nameBytes += entry.link.length;
    checkSize(settings, bytes);
    checkCount(settings, isRoot ? count - 1 : count, nameBytes);
    if (entry.kind !== "file" && body) await drain(body);
    if (entry.kind === "special") tally.specials++;
    if (entry.kind === "special" || (isRoot && entry.kind === "folder")) continue;
    if (isRoot) throw corrupt("an entry has no name");

    claimFoldersOf(name);
    const cleaned = { ...entry, name, link: entry.kind === "hardlink" ? cleanPath(entry.link) : entry.link };
    const kind = kindOf(cleaned);
    if (claim(name, kind, name) && kind !== "folder") tally.duplicates++;
    // tar writes a link to itself for a file that it was given twice.
    if (entry.kind === "hardlink" && cleaned.link === name) continue;
    yield entry.kind === "file" ? { entry: cleaned, body } : { entry: { ...cleaned, size: 0 } };
  }
}

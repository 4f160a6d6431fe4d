import { ConvertdError } from "../../core/errors";
import { quoted } from "../../core/spelling";
import { MB } from "../../core/units";
import { drain } from "./bytes";
import { corrupt, type Entry, type Member } from "./entry";
import type { ArchiveSettings, Job } from "./programs";

export const MAX_PATH_BYTES = 4095;
/** Every name is held in memory, so their total is bounded too. */
const NAME_BYTES_PER_ENTRY = 256;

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

const unsafe = (name: string, why: string): ConvertdError =>
  new ConvertdError("unsafe_input", `The path ${quoted(name)} ${why}.`);

/** Without "." and empty parts, so "" is the archive's root. */
export function cleanPath(name: string): string {
  if (Buffer.byteLength(name) > MAX_PATH_BYTES || name.includes("\0")) throw corrupt("a name is not a valid path");
  const path = name
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
  const absolute = path !== "" && /^(?:\/|[a-z]:[/\\])/i.test(name);
  if (absolute || path.split(/[/\\]/).includes("..")) throw unsafe(name, "leaves the archive");
  return path;
}

/** Passes on the members that are safe to unpack, within the limits. A body is never longer than its entry says. */
export async function* checked({ task, settings }: Job, members: AsyncIterable<Member>): AsyncGenerator<Member> {
  const kinds = new Map<string, Entry["kind"]>();
  let [count, bytes, nameBytes, specials, duplicates] = [0, 0, 0, 0, 0];

  function claim(name: string, kind: Entry["kind"], by: string): boolean {
    const earlier = kinds.get(name);
    if (earlier === kind) return true;
    if (earlier && (earlier === "symlink" || kind === "symlink")) throw unsafe(by, "would be written through a link");
    if (earlier) throw corrupt(`${quoted(name)} is both a file and a folder`);
    kinds.set(name, kind);
    nameBytes += name.length;
    checkCount(settings, kinds.size, nameBytes);
    return false;
  }

  for await (const { entry, body } of members) {
    task.signal.throwIfAborted();
    bytes += entry.size;
    nameBytes += entry.link.length;
    const name = cleanPath(entry.name);
    checkSize(settings, bytes);
    checkCount(settings, ++count - (name ? 0 : 1), nameBytes);
    if (entry.kind !== "file" && body) await drain(body);
    if (entry.kind === "special") specials++;
    if (entry.kind === "special" || (name === "" && entry.kind === "folder")) continue;
    if (name === "") throw corrupt("an entry has no name");
    for (let end = name.lastIndexOf("/"); end > 0; end = name.lastIndexOf("/", end - 1)) {
      if (claim(name.slice(0, end), "folder", name)) break;
    }
    const link = entry.kind === "hardlink" ? cleanPath(entry.link) : entry.link;
    const kind = entry.kind === "hardlink" ? kinds.get(link) : entry.kind;
    if (!kind || (entry.kind === "hardlink" && kind === "folder"))
      throw corrupt(`the link ${quoted(name)} has no file`);
    if (entry.kind === "symlink" && (!link || link.includes("\0"))) throw corrupt("a link has no valid target");
    if (claim(name, kind, name) && kind !== "folder") duplicates++;
    if (entry.kind === "hardlink" && link === name) continue;
    const kept = { ...entry, name, link, owner: task.preserveMetadata ? entry.owner : undefined };
    yield entry.kind === "file" ? { entry: kept, body } : { entry: { ...kept, size: 0 } };
  }
  if (specials) task.warn("entries_dropped", `Devices and FIFOs were left out: ${specials}.`);
  if (duplicates) task.warn("duplicate_names", `Entries that replace an earlier one of the same name: ${duplicates}.`);
}

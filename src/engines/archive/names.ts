import type { LocalFile, RunContext } from "../../catalog/engine";
import { withDistinctNames } from "../../catalog/file-names";
import { FORMATS, type FormatId } from "../../catalog/formats";
import { quoted } from "../../core/spelling";

// Names the files that go into an archive or come out of one. It runs in the server, and looks at no content.

export type PackedEntry = { name: string; isCompressed: boolean };

/** Pictures, sound, video and archives are compressed, but for these. */
const OFTEN_UNCOMPRESSED: readonly FormatId[] = ["bmp", "tiff", "svg", "wav", "aiff", "tar", "cpio", "iso"];

const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

function isCompressed(id: FormatId | undefined): boolean {
  if (id === undefined) return false;
  const format = FORMATS[id];
  if ("office" in format) return ["ooxml", "odf", "zip"].includes(format.office.container);
  return ["image", "audio", "video", "archive"].includes(format.kind) && !OFTEN_UNCOMPRESSED.includes(id);
}

/** A relative path that means the same on every system, and stays inside the folder that it is unpacked in. */
function plainPath(name: string): string {
  const parts = name
    .toWellFormed()
    .replace(/[\p{Cc}\\]/gu, "_")
    .split("/")
    .filter((part) => part !== "" && part !== "." && part !== "..");
  return parts.join("/") || "file";
}

/** Numbers each file whose name an earlier file, or any folder, has. */
function withoutClashes<File extends { name: string }>(files: readonly File[]): File[] {
  const folders = new Set<string>();
  for (const { name } of files) {
    for (let end = name.indexOf("/"); end > 0; end = name.indexOf("/", end + 1)) folders.add(name.slice(0, end));
  }
  const folderNames = [...folders].map((name) => ({ name }));
  return withDistinctNames([...folderNames, ...files]).slice(folders.size) as File[];
}

function andOthers(changed: readonly unknown[]): string {
  return changed.length > 1 ? ` Other names that changed: ${changed.length - 1}.` : "";
}

/** One entry for each file, in the same order. */
export function packList(files: readonly LocalFile[], warn: RunContext["warn"]): PackedEntry[] {
  // archiver would take a first word with a colon for a drive, and cut it off.
  const wanted = files.map((file) => ({ file, name: plainPath(file.name).replace(/^(\w+):/, "$1_") }));
  const entries = withoutClashes(wanted);
  const changed = entries.filter(({ name, file }) => name !== file.name);
  const [first] = changed;
  if (first) warn("names_changed", `The archive holds it as ${quoted(first.name)}.${andOthers(changed)}`, first.file);
  return entries.map(({ name, file }) => ({ name, isCompressed: isCompressed(file.format) }));
}

/** Compares without the extension first, so that "a.pdf" comes before "a 2.pdf" and "a-2.pdf". */
function compareNames(first: string, second: string): number {
  const stem = (name: string): string => name.replace(/(?<=.)\.[a-z]\w*$/i, "");
  const byLetters = NATURAL_ORDER.compare(stem(first), stem(second)) || NATURAL_ORDER.compare(first, second);
  return byLetters || Number(first > second) - Number(first < second);
}

/** Compares folder by folder, so that the files of one folder stay together. */
function comparePaths(first: readonly string[], second: readonly string[]): number {
  const differing = first.findIndex((part, depth) => part !== second[depth]);
  if (differing < 0) return first.length - second.length;
  return compareNames(first[differing] ?? "", second[differing] ?? "");
}

/** Puts an archive's files in natural order, with 2 before 10. `position` is where each stood in `names`. */
export function unpackedList(names: readonly string[], warn: RunContext["warn"]): { name: string; position: number }[] {
  const files = names.map((name, position) => ({ name: plainPath(name), position }));
  const changed = files.filter(({ name, position }) => name !== names[position]);
  if (changed[0]) {
    const what = `A backslash or control character became "_" in ${quoted(changed[0].name)}.`;
    warn("names_changed", `${what}${andOthers(changed)}`);
  }

  const sorted = files
    .map((file) => ({ ...file, parts: file.name.split("/") }))
    .sort((first, second) => comparePaths(first.parts, second.parts));
  const distinct = withoutClashes(sorted);
  const numbered = distinct.filter(({ name }, at) => name !== sorted[at]?.name);
  if (numbered[0]) {
    const example = quoted(numbered[0].name);
    warn("duplicate_names", `Files that share a name were numbered, as ${example} is: ${numbered.length}.`);
  }
  return distinct;
}

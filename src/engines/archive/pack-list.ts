import type { LocalFile, RunContext } from "../../catalog/engine";
import { withDistinctNames } from "../../catalog/file-names";
import { FORMATS, type FormatId } from "../../catalog/formats";
import { quoted } from "../../core/spelling";

// Decides how a job's files are entered in a new archive. It looks at their names and formats, and at no content.

export type PackedEntry = { name: string; isCompressed: boolean };

/** Pictures, sound, video and archives are compressed, but for these. */
const OFTEN_UNCOMPRESSED: readonly string[] = ["bmp", "tiff", "svg", "ico", "psd", "wav", "aiff", "tar", "cpio"];

function isCompressed(id: FormatId | undefined): boolean {
  if (id === undefined || id === "pdf") return false;
  const format = FORMATS[id];
  if ("office" in format) return ["ooxml", "odf"].includes(format.office.container);
  return ["image", "audio", "video", "archive"].includes(format.kind) && !OFTEN_UNCOMPRESSED.includes(id);
}

/** A backslash would be read as a folder, and a first word with a colon as a drive, which archiver cuts off. */
function safeName(name: string): string {
  const parts = name
    .toWellFormed()
    .replace(/[\\\0]/g, "_")
    .split("/")
    .filter((part) => part !== "" && part !== "." && part !== "..");
  return parts.join("/").replace(/^(\w+):/, "$1_") || "file";
}

function foldersOf(names: readonly string[]): Set<string> {
  const folders = new Set<string>();
  for (const name of names) {
    for (let end = name.indexOf("/"); end > 0; end = name.indexOf("/", end + 1)) folders.add(name.slice(0, end));
  }
  return folders;
}

/** One entry for each file, in order, under a name that no other file or folder of the archive has. */
export function packList(files: readonly LocalFile[], warn: RunContext["warn"]): PackedEntry[] {
  const wanted = files.map((file) => ({ name: safeName(file.name), file }));
  const folders = [...foldersOf(wanted.map(({ name }) => name))].map((name) => ({ name, file: undefined }));
  const entries = withDistinctNames([...folders, ...wanted]).slice(folders.length);
  const changed = entries.filter(({ name, file }) => name !== file?.name);
  const [first] = changed;
  if (first) {
    const others = changed.length > 1 ? ` Other names that changed: ${changed.length - 1}.` : "";
    warn("names_changed", `The archive holds it as ${quoted(first.name)}.${others}`, first.file);
  }
  return entries.map(({ name, file }) => ({ name, isCompressed: isCompressed(file?.format) }));
}

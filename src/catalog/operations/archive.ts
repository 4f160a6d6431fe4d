import type { FormatId } from "../formats";
import { NAME_ENCODING } from "../options/archives";
import { PASSWORD } from "../options/passwords";
import { option, targetOption } from "../options/spec";
import { operation, type Requirement } from "./operation";

const BSDTAR: Requirement = { id: "bsdtar", package: "libarchive-tools" };
const SEVEN_ZIP: Requirement = { id: "7zz", package: "7zip" };
const GZIP: Requirement = { id: "gzip", package: "pigz" };
const BZIP2: Requirement = { id: "bzip2", package: "lbzip2" };

export const ARCHIVE_TARGETS = ["zip", "7z", "tar", "tar.gz", "tar.bz2"] as const;

const READERS: Partial<Record<FormatId, Requirement[]>> = {
  zip: [SEVEN_ZIP],
  "7z": [SEVEN_ZIP],
  "tar.gz": [GZIP],
  "tar.bz2": [BZIP2],
  "tar.xz": [{ id: "xz", package: "xz-utils" }],
  "tar.zst": [{ id: "zstd", package: "zstd" }],
  gz: [GZIP],
};

const WRITERS: Partial<Record<FormatId, Requirement[]>> = { "7z": [SEVEN_ZIP], "tar.gz": [GZIP], "tar.bz2": [BZIP2] };

/** Writes an archive's whole tree, with its folders, links, modes and times, as another archive. */
export const REPACK = operation({
  id: "archive.repack",
  family: "archive",
  options: [targetOption(ARCHIVE_TARGETS), PASSWORD, NAME_ENCODING],
  produces: (_, { to }) => to,
  needs: (input, { to }) => [BSDTAR, ...((input && READERS[input]) ?? []), ...(WRITERS[to] ?? [])],
});

const PACK_TARGET = option({
  key: "to",
  label: "Format",
  group: "Output",
  help: "The format of the archive.",
  type: "enum",
  values: ARCHIVE_TARGETS,
  default: "zip",
});

/** Puts files of any type into one archive, under their names. A zip without a password needs no program. */
export const PACK = operation({
  id: "archive.pack",
  family: "archive",
  options: [PACK_TARGET, PASSWORD],
  gathers: true,
  produces: (_, { to = "zip" }) => to,
  needs: (_, { to = "zip", password }) => (to === "zip" && password !== undefined ? [BSDTAR] : (WRITERS[to] ?? [])),
});

export const ARCHIVE_OPERATIONS = [REPACK, PACK] as const;

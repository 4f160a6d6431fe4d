import { asArchive, FORMATS, type FormatId, isOfKind } from "../formats";
import type { Compressor } from "../formats/record";
import { NAME_ENCODING } from "../options/archives";
import { PASSWORD } from "../options/passwords";
import { option, targetOption } from "../options/spec";
import { operation, type Requirement } from "./operation";

const BSDTAR: Requirement = { id: "bsdtar", package: "libarchive-tools" };
const SEVEN_ZIP: Requirement = { id: "7zz", package: "7zip" };

const COMPRESSORS: Record<Compressor, Requirement> = {
  gzip: { id: "gzip", package: "pigz" },
  bzip2: { id: "bzip2", package: "lbzip2" },
  xz: { id: "xz", package: "xz-utils" },
  zstd: { id: "zstd", package: "zstd" },
  compress: { id: "gzip", package: "pigz" },
};

export const ARCHIVE_TARGETS = ["zip", "7z", "tar", "tar.gz", "tar.bz2", "tar.xz", "tar.zst"] as const;

function compressorFor(format: FormatId | undefined): Requirement[] {
  const compressor = format && isOfKind(format, "archive") && FORMATS[format].compressor;
  return compressor ? [COMPRESSORS[compressor]] : [];
}

const READ_BY_SEVEN_ZIP: readonly (FormatId | undefined)[] = ["zip", "7z", "cab", "cpio", "iso"];

function neededToRead(format: FormatId | undefined): Requirement[] {
  return [BSDTAR, ...(READ_BY_SEVEN_ZIP.includes(format && asArchive(format)) ? [SEVEN_ZIP] : compressorFor(format))];
}

function neededToWrite(format: FormatId): Requirement[] {
  return format === "7z" ? [SEVEN_ZIP] : compressorFor(format);
}

/** Writes an archive's whole tree, with its folders, links, modes and times, as another archive. */
export const REPACK = operation({
  id: "archive.repack",
  family: "archive",
  options: [targetOption(ARCHIVE_TARGETS), PASSWORD, NAME_ENCODING],
  produces: (_, { to }) => to,
  needs: (input, { to }) => [...neededToRead(input), ...neededToWrite(to)],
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
  needs: (_, { to = "zip", password }) => (to === "zip" && password !== undefined ? [BSDTAR] : neededToWrite(to)),
});

/** Gives an archive's regular files, in natural order. Only their content tells their formats. */
export const UNPACK = operation({
  id: "archive.unpack",
  family: "archive",
  options: [NAME_ENCODING],
  produces: () => undefined,
  needs: neededToRead,
});

export const ARCHIVE_OPERATIONS = [REPACK, PACK, UNPACK] as const;

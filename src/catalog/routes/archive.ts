import type { FormatId } from "../formats";
import { nameDecoder } from "../name-encodings";
import { INPUT_PASSWORD, PASSWORD } from "../passwords";
import { type Engine, type OptionSpec, type Route, STANDARD_PRESET } from "../route";

const BSDTAR: Engine = { id: "bsdtar", package: "libarchive-tools" };
const SEVEN_ZIP: Engine = { id: "7zz", package: "7zip" };
const GZIP: Engine = { id: "gzip", package: "pigz" };
const BZIP2: Engine = { id: "bzip2", package: "lbzip2" };

/** 7-Zip opens no zip with a longer one. */
const MAX_ZIP_PASSWORD_BYTES = 99;

const NAME_ENCODING: OptionSpec = {
  key: "name_encoding",
  label: "Name encoding",
  group: "Archive",
  help: "The encoding of the names in an old archive. Default: UTF-8 if valid, else cp437 (zip) or cp1252 (tar).",
  type: "string",
  check: (value) => (nameDecoder(value) ? undefined : "an encoding such as utf-8, cp437, cp866, cp932, cp1252 or gbk"),
};

type Side = { format: FormatId; options: OptionSpec[]; needs: Engine[] };

const SOURCES: Side[] = [
  { format: "zip", options: [INPUT_PASSWORD, NAME_ENCODING], needs: [SEVEN_ZIP] },
  { format: "7z", options: [INPUT_PASSWORD], needs: [SEVEN_ZIP] },
  { format: "rar", options: [INPUT_PASSWORD], needs: [] },
  { format: "tar", options: [NAME_ENCODING], needs: [] },
  { format: "tar.gz", options: [NAME_ENCODING], needs: [GZIP] },
  { format: "tar.bz2", options: [NAME_ENCODING], needs: [BZIP2] },
  { format: "tar.xz", options: [NAME_ENCODING], needs: [{ id: "xz", package: "xz-utils" }] },
  { format: "tar.zst", options: [NAME_ENCODING], needs: [{ id: "zstd", package: "zstd" }] },
  { format: "gz", options: [], needs: [GZIP] },
];

const TARGETS: Side[] = [
  { format: "zip", options: [PASSWORD], needs: [] },
  { format: "7z", options: [PASSWORD], needs: [SEVEN_ZIP] },
  { format: "tar", options: [], needs: [] },
  { format: "tar.gz", options: [], needs: [GZIP] },
  { format: "tar.bz2", options: [], needs: [BZIP2] },
];

const checkZipPassword: Route["check"] = ({ password }) =>
  Buffer.byteLength(String(password ?? "")) > MAX_ZIP_PASSWORD_BYTES
    ? { key: "password", problem: `at most ${MAX_ZIP_PASSWORD_BYTES} bytes for a zip, or 7-Zip cannot open it` }
    : undefined;

export const ARCHIVE_ROUTES: readonly Route[] = SOURCES.flatMap((source) =>
  TARGETS.map(
    (target): Route => ({
      family: "archive",
      sources: [source.format],
      target: target.format,
      presets: [STANDARD_PRESET],
      options: [...target.options, ...source.options],
      needs: [BSDTAR, ...source.needs, ...target.needs],
      freeAllowed: true,
      check: target.format === "zip" ? checkZipPassword : undefined,
    }),
  ),
);

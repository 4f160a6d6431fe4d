import { asArchive, FORMAT_IDS, type FormatId } from "../formats";
import { ARCHIVE_TARGETS, REPACK } from "../operations/archive";
import { NAME_ENCODING } from "../options/archives";
import { checkZipPassword, INPUT_PASSWORD, PASSWORD } from "../options/passwords";
import { type OptionSpec, STANDARD_PRESET } from "../options/spec";
import { stage } from "../plan";
import { type Route, routesBetween } from "./route";

const LOCKABLE: readonly FormatId[] = ["zip", "7z", "rar"];

function sourceOptions(source: FormatId): OptionSpec[] {
  const mayHaveOldNames = ["zip", "rar", "cab", "cpio", "iso"].includes(source) || source.startsWith("tar");
  return [...(LOCKABLE.includes(source) ? [INPUT_PASSWORD] : []), ...(mayHaveOldNames ? [NAME_ENCODING] : [])];
}

export const ARCHIVE_ROUTES: readonly Route[] = routesBetween(
  FORMAT_IDS.filter(asArchive),
  ARCHIVE_TARGETS,
  (source, to) => ({
    family: "archive",
    plan: [stage(REPACK, { to })],
    presets: [STANDARD_PRESET],
    options: [...(LOCKABLE.includes(to) ? [PASSWORD] : []), ...sourceOptions(asArchive(source) ?? source)],
    freeAllowed: true,
    check: ({ password }) => (to === "zip" ? checkZipPassword(password) : undefined),
  }),
);

import { FORMAT_IDS, FORMATS, type FormatId, formatsOfKind } from "../../catalog/formats";
import { CAMERA_RAW_IDS } from "../../catalog/formats/camera-raw";
import { LOCKED_OFFICE, OLE, SPLIT_ARCHIVE, UNKNOWN } from "../../catalog/formats/unconvertible";
import { formatsSignedBy } from "./signatures";

type MediaType = `${string}/${string}`;

/** What a file is: the id of a format of ours, or the media type of any other. */
export type FileType = FormatId | MediaType;

export const XML = "application/xml";

/** Types that have no record, because nothing converts them, with the other names that clients use for them. */
const OTHER_TYPES: Record<MediaType, string[]> = {
  [UNKNOWN]: [
    "application/binary",
    "application/unknown",
    "application/download",
    "application/force-download",
    "application/x-www-form-urlencoded",
    "binary/octet-stream",
  ],
  [OLE]: ["application/x-ole-storage", "application/cdfv2", "application/vnd.ms-office", "application/x-msi"],
  "application/x-msdownload": [
    "application/x-dosexec",
    "application/x-msdos-program",
    "application/vnd.microsoft.portable-executable",
  ],
  "application/x-elf": ["application/x-executable", "application/x-pie-executable", "application/x-sharedlib"],
};

/** Types that share a container, and so are fair names for each other. */
const SAME_CONTAINER: FileType[][] = [
  ["mp4", "mov", "m4a", "3gp"],
  ["mkv", "webm"],
  ["ogg", "opus", "ogv"],
  ["wma", "wmv"],
  ["mp3", "mp2"],
  ["heic", "avif"],
  ["tiff", "dng", "cr2", "nef", "arw", "raw"],
  ["zip", "pages", "numbers", "key", ...formatsSignedBy("ooxml-part", "zip-mimetype")],
  [OLE, LOCKED_OFFICE, ...formatsSignedBy("ole-stream")],
  ["gz", "tar.gz"],
  ["bz2", "tar.bz2"],
  ["xz", "tar.xz"],
  ["zst", "tar.zst"],
  ["z", "tar.Z"],
];

/** Declared types that clients also use for other formats. */
const ALSO_DECLARED_FOR: Partial<Record<FileType, FileType[]>> = {
  doc: ["docx", "eml", "rtf", "html", "mhtml", "wordml", "spreadsheetml", "txt"],
  xls: ["xlsx", "xlsb", "dbf", "csv", "tsv", "html", "mhtml", "spreadsheetml"],
  txt: ["csv", "tsv", "eml"],
  // Other files of Lotus and Works, which we cannot recognise, have the same names and extensions.
  wk1: ["wks", UNKNOWN],
  wks: [UNKNOWN],
  wps: ["wks", UNKNOWN],
  // An upload of unknown bytes under these names was taken before they had records, and still is.
  sxw: [UNKNOWN],
  sxc: [UNKNOWN],
  sxi: [UNKNOWN],
  sxd: [UNKNOWN],
  eml: ["mhtml"],
  // Outlook's data files are declared as its messages are.
  msg: [UNKNOWN, ...formatsSignedBy("ooxml-part")],
  [OLE]: formatsSignedBy("ooxml-part"),
  raw: CAMERA_RAW_IDS,
  ppt: ["pptx"],
  vsd: ["vsdx"],
  wmf: ["emf"],
  odt: ["fodt"],
  ods: ["fods"],
  odp: ["fodp"],
  odg: ["fodg"],
  aac: ["m4a"],
  // Telephone sound with no header is declared as au is, and an MXF may start with other data.
  au: [UNKNOWN],
  mxf: [UNKNOWN],
  mpeg: ["ts"],
  tar: formatsSignedBy("compressed-tar"),
  "application/x-compressed": ["zip", "7z", "rar", "gz", "tar.gz", "z", "tar.Z"],
  [LOCKED_OFFICE]: [OLE, ...formatsSignedBy("ooxml-part")],
  [XML]: ["html", ...formatsSignedBy("xml-root", "flat-odf")],
  "text/xml": ["html", ...formatsSignedBy("xml-root", "flat-odf")],
};

/** Clients have many private names for these, so any name will do that is not another format's. */
const WITHOUT_SETTLED_NAME: FileType[] = ["wpd", "wps", "dbf", "emf", "wmf"];

/** Media types gain and lose the prefixes `x-` and `vnd.` as they are registered, so they are compared without them. */
function withoutPrefix(mime: string): string {
  return mime.replace(/\/(x-|vnd\.)/, "/");
}

function namesOf(type: FileType, aliases: readonly string[]): [string, FileType][] {
  return [mimeOfType(type), ...aliases].map((mime) => [withoutPrefix(mime), type]);
}

/** The records come last, so that a new record takes over a name from `OTHER_TYPES`. */
const TYPES_BY_NAME = new Map([
  ...Object.entries(OTHER_TYPES).flatMap(([mime, aliases]) => namesOf(mime as MediaType, aliases)),
  ...FORMAT_IDS.flatMap((id) => namesOf(id, FORMATS[id].aliases)),
]);

function isMediaType(text: string): text is MediaType {
  return /^[\w.+-]{1,127}\/[\w.+-]{1,127}$/.test(text);
}

export function isFormat(type: string): type is FormatId {
  return Object.hasOwn(FORMATS, type);
}

export function isFileType(text: string): text is FileType {
  return isFormat(text) || isMediaType(text);
}

/** Case and parameters such as `; charset=` make no difference. */
export function typeOfMime(mime: string): FileType {
  const essence = (mime.split(";")[0] ?? "").trim().toLowerCase();
  if (!isMediaType(essence)) return UNKNOWN;
  return TYPES_BY_NAME.get(withoutPrefix(essence)) ?? essence;
}

export function mimeOfType(type: FileType): string {
  return isFormat(type) ? FORMATS[type].mime : type;
}

/** Whether it is a type of text that nothing converts, such as JSON or a playlist. */
export function isOtherText(type: FileType): boolean {
  if (type === "json") return true;
  return /^(text|message)\/|[/+-](json|ndjson|xml|yaml|toml|sql|sh|javascript|tex|subrip)$|mpegurl$/.test(type);
}

export function isProgram(type: FileType): boolean {
  return /\/(x-)?(msdownload|elf|sh|shellscript|mach-binary)$/.test(type);
}

/** Whether an honest client might have declared a file of the type `found` as `declared`. */
export function isFairName(declared: FileType, found: FileType): boolean {
  if (declared === UNKNOWN || withoutPrefix(declared) === withoutPrefix(found)) return true;
  if (ALSO_DECLARED_FOR[declared]?.includes(found)) return true;
  if (SAME_CONTAINER.some((types) => types.includes(declared) && types.includes(found))) return true;
  if (found === SPLIT_ARCHIVE) return formatsOfKind("archive").some((archive) => archive === declared);
  // Whatever is a fair name for a zip is one for a document that keeps a zip's targets.
  if (isFormat(found) && FORMATS[found].alsoZip && isFairName(declared, "zip")) return true;
  // These are zips too, though they have no record.
  if (declared === "zip") return /opendocument/.test(found);
  if (WITHOUT_SETTLED_NAME.includes(found)) return isFairName(declared, UNKNOWN);
  // Nothing speaks against a binary type that we cannot recognise, and nothing converts it.
  return found === UNKNOWN && !isFormat(declared) && !isOtherText(declared);
}

import { FORMAT_IDS, FORMATS, type FormatId } from "../../catalog/formats";

/** What a file is: a format of ours, or the media type of any other. */
export type Kind = FormatId | `${string}/${string}`;

export const UNKNOWN = "application/octet-stream";
export const OLE = "application/x-cfb";

const OOXML = "openxmlformats-officedocument";

/** Other names in use, as subtypes in the form that `bare` gives them. */
const ALIASES: Partial<Record<Kind, Record<string, string>>> = {
  [UNKNOWN]: {
    application: "binary unknown download force-download www-form-urlencoded",
    binary: "octet-stream",
  },
  png: { image: "apng mozilla.apng citrix-png", application: "png" },
  jpg: { image: "jpg pjpeg jfif jpe pipeg citrix-jpeg", application: "jpg" },
  tiff: { image: "tif tiff-fx", application: "tif tiff" },
  avif: { image: "avif-sequence" },
  heic: { image: "heif heic-sequence heif-sequence" },
  bmp: { image: "ms-bmp windows-bmp bitmap dib", application: "bmp" },
  ico: { image: "microsoft.icon ico", application: "ico" },
  svg: { image: "svg", application: "svg+xml" },

  mp3: { audio: "mp3 mpeg3 mpeg-3 mpg mp2 mpa" },
  wav: { audio: "wave pn-wav rf64" },
  ogg: { audio: "vorbis vorbis+ogg flac+ogg speex speex+ogg", application: "ogg" },
  opus: { audio: "opus+ogg" },
  flac: { application: "flac" },
  aac: { audio: "aacp hx-aac-adts hx-aac-adif dlna.adts" },
  m4a: { audio: "m4a m4b m4r mp4a-latm" },
  aiff: { audio: "aif aifc pn-aiff" },
  wma: { audio: "wma ms-asf" },
  amr: { audio: "amr-wb amr-nb" },
  ac3: { audio: "eac3 dolby.dd-raw" },

  mp4: { video: "m4v f4v mpeg4 mp4v-es", application: "mp4" },
  mov: { video: "mov" },
  mkv: { video: "mkv", audio: "matroska", application: "matroska" },
  webm: { audio: "webm" },
  avi: { video: "avi divx", application: "troff-msvideo" },
  wmv: { video: "wmv ms-asf ms-wm", application: "ms-asf" },
  flv: { application: "flash-video" },
  mpeg: { video: "mpg mpeg2 mp1s mp2p mpeg-system dvd ms-vob" },
  // Tables of extensions give `.ts` to Qt translations and TypeScript, and `.mts` to a 3D format.
  ts: {
    video: "mp2ts m2ts mts mpegts dlna.mpeg-tts avchd-stream",
    text: "trolltech.linguist qt.linguist texmacs",
    model: "mts",
  },
  "3gp": { video: "3gp 3gpp2", audio: "3gpp 3gpp2" },

  docx: {
    application: `${OOXML}.wordprocessingml.template ms-word.document.macroenabled.12
      ms-word.template.macroenabled.12 wps-office.docx`,
  },
  doc: { application: "ms-word doc word msword-template wps-office.doc" },
  odt: { application: "oasis.opendocument.text-template" },
  rtf: { text: "rtf richtext" },
  txt: { text: "log", application: "txt" },
  html: { application: "xhtml+xml" },
  md: { text: "md web-markdown", application: "markdown" },
  epub: { application: "epub" },
  xlsx: {
    application: `${OOXML}.spreadsheetml.template ms-excel.sheet.macroenabled.12
      ms-excel.template.macroenabled.12 wps-office.xlsx`,
  },
  xls: { application: "excel msexcel xls wps-office.xls" },
  ods: { application: "oasis.opendocument.spreadsheet-template" },
  csv: { text: "comma-separated-values", application: "csv" },
  tsv: { text: "tsv" },
  pptx: {
    application: `${OOXML}.presentationml.template ${OOXML}.presentationml.slideshow wps-office.pptx
      ms-powerpoint.presentation.macroenabled.12 ms-powerpoint.template.macroenabled.12
      ms-powerpoint.slideshow.macroenabled.12`,
  },
  ppt: { application: "powerpoint mspowerpoint wps-office.ppt" },
  odp: { application: "oasis.opendocument.presentation-template" },
  pdf: { application: "acrobat", text: "pdf" },

  zip: { application: "zip-compressed java-archive android.package-archive comicbook+zip cbz", multipart: "zip" },
  "7z": { application: "7z 7zip" },
  rar: { application: "rar-compressed comicbook-rar cbr" },
  tar: { application: "gtar ustar" },
  "tar.gz": { application: "tgz gtar-compressed tar+gzip tar-gz" },
  "tar.bz2": { application: "bzip-compressed-tar tbz tbz2" },
  "tar.xz": { application: "txz" },
  gz: { application: "gunzip gzip-compressed gzipped", multipart: "gzip" },

  "application/x-bzip2": { application: "bzip2 bzip bz2" },
  "application/x-xz": { application: "xz" },
  "application/zstd": { application: "zstd" },
  "video/ogg": { video: "ogg theora theora+ogg ogm+ogg" },
  "application/x-msdownload": { application: "msdownload dosexec msdos-program microsoft.portable-executable" },
  "application/x-elf": { application: "elf executable pie-executable sharedlib" },
  [OLE]: { application: "cfb ole-storage cdfv2 ms-office ms-outlook msi" },
};

/** Formats that share a container, and so are fair names for each other. */
const CONTAINERS: Kind[][] = [
  ["mp4", "mov", "m4a", "3gp"],
  ["mkv", "webm"],
  ["ogg", "opus", "video/ogg"],
  ["wma", "wmv"],
  ["heic", "avif"],
  ["zip", "docx", "xlsx", "pptx", "odt", "ods", "odp", "epub"],
  [OLE, "doc", "xls", "ppt"],
  ["gz", "tar.gz"],
  ["application/x-bzip2", "tar.bz2"],
  ["application/x-xz", "tar.xz"],
  ["application/zstd", "tar.zst"],
];

/** Declared types that clients also use for other formats. */
const ALSO_DECLARED_FOR: Partial<Record<Kind, Kind[]>> = {
  doc: ["docx", "rtf", "html", "txt"],
  xls: ["xlsx", "csv", "tsv", "html"],
  ppt: ["pptx"],
  aac: ["m4a"],
  mpeg: ["ts"],
  tar: ["tar.gz", "tar.bz2", "tar.xz", "tar.zst"],
  "application/x-compressed": ["zip", "7z", "rar", "gz", "tar.gz"],
  "application/encrypted": ["docx", "xlsx", "pptx", OLE],
  "application/xml": ["svg", "html"],
  "text/xml": ["svg", "html"],
};

/** Types gain and lose these prefixes as they are registered. */
function bare(mime: string): string {
  return mime.replace(/\/(x-|vnd\.)/, "/");
}

const KINDS = new Map<string, Kind>([
  ...FORMAT_IDS.map((id): [string, Kind] => [bare(FORMATS[id].mime), id]),
  [UNKNOWN, UNKNOWN],
  ...Object.entries(ALIASES).flatMap(([kind, types]) =>
    Object.entries(types ?? {}).flatMap(([type, subtypes]) =>
      subtypes.split(/\s+/).map((subtype): [string, Kind] => [`${type}/${subtype}`, kind as Kind]),
    ),
  ),
]);

export function kindOfMime(mime: string): Kind {
  const essence = (mime.split(";")[0] ?? "").trim().toLowerCase();
  if (!/^[\w.+-]{1,127}\/[\w.+-]{1,127}$/.test(essence)) return UNKNOWN;
  return KINDS.get(bare(essence)) ?? (essence as Kind);
}

export function isFormat(kind: Kind): kind is FormatId {
  return !kind.includes("/");
}

export function mimeOfKind(kind: Kind): string {
  return isFormat(kind) ? FORMATS[kind].mime : kind;
}

/** A type of text that is no format of ours, such as JSON or a playlist. */
export function isOtherText(kind: Kind): boolean {
  return /^(text|message)\/|[/+-](json|ndjson|xml|yaml|toml|sql|sh|javascript|tex|subrip)$|mpegurl$/.test(kind);
}

export function isFairName(declared: Kind, found: Kind): boolean {
  if (declared === UNKNOWN || bare(declared) === bare(found)) return true;
  if (ALSO_DECLARED_FOR[declared]?.includes(found)) return true;
  if (CONTAINERS.some((kinds) => kinds.includes(declared) && kinds.includes(found))) return true;
  if (declared === "zip") return /opendocument|ms-excel\.sheet\.binary/.test(found);
  // Nothing speaks against a binary type that we cannot recognise, and nothing converts it.
  return found === UNKNOWN && !isFormat(declared) && !isOtherText(declared);
}

type Format = {
  /** The canonical name: the one in file records and in the matrix. */
  mime: string;
  /** The usual one first. */
  extensions: readonly string[];
};

const OOXML = "application/vnd.openxmlformats-officedocument";
const ODF = "application/vnd.oasis.opendocument";

const format = (mime: string, ...extensions: string[]): Format => ({ mime, extensions });

/** A format's id is also its name as a `target_format`. */
export const FORMATS = {
  png: format("image/png", "png", "apng"),
  jpg: format("image/jpeg", "jpg", "jpeg", "jpe", "jfif"),
  webp: format("image/webp", "webp"),
  gif: format("image/gif", "gif"),
  tiff: format("image/tiff", "tiff", "tif"),
  avif: format("image/avif", "avif"),
  heic: format("image/heic", "heic", "heif", "hif"),
  bmp: format("image/bmp", "bmp", "dib"),
  ico: format("image/x-icon", "ico"),
  svg: format("image/svg+xml", "svg"),

  mp3: format("audio/mpeg", "mp3"),
  wav: format("audio/wav", "wav"),
  ogg: format("audio/ogg", "ogg", "oga"),
  opus: format("audio/opus", "opus"),
  flac: format("audio/flac", "flac"),
  aac: format("audio/aac", "aac"),
  m4a: format("audio/mp4", "m4a", "m4b"),
  aiff: format("audio/aiff", "aiff", "aif", "aifc"),
  wma: format("audio/x-ms-wma", "wma"),
  amr: format("audio/amr", "amr", "awb"),
  ac3: format("audio/ac3", "ac3", "eac3"),

  mp4: format("video/mp4", "mp4", "m4v"),
  mov: format("video/quicktime", "mov", "qt"),
  mkv: format("video/x-matroska", "mkv", "mka"),
  webm: format("video/webm", "webm", "weba"),
  avi: format("video/x-msvideo", "avi"),
  wmv: format("video/x-ms-wmv", "wmv", "asf"),
  flv: format("video/x-flv", "flv"),
  mpeg: format("video/mpeg", "mpeg", "mpg", "vob"),
  ts: format("video/mp2t", "ts", "mts", "m2ts"),
  "3gp": format("video/3gpp", "3gp", "3g2"),

  docx: format(`${OOXML}.wordprocessingml.document`, "docx"),
  doc: format("application/msword", "doc"),
  odt: format(`${ODF}.text`, "odt"),
  rtf: format("application/rtf", "rtf"),
  txt: format("text/plain", "txt", "text", "log"),
  html: format("text/html", "html", "htm", "xhtml"),
  md: format("text/markdown", "md", "markdown"),
  epub: format("application/epub+zip", "epub"),
  xlsx: format(`${OOXML}.spreadsheetml.sheet`, "xlsx"),
  xls: format("application/vnd.ms-excel", "xls"),
  ods: format(`${ODF}.spreadsheet`, "ods"),
  csv: format("text/csv", "csv"),
  tsv: format("text/tab-separated-values", "tsv", "tab"),
  pptx: format(`${OOXML}.presentationml.presentation`, "pptx"),
  ppt: format("application/vnd.ms-powerpoint", "ppt"),
  odp: format(`${ODF}.presentation`, "odp"),
  pdf: format("application/pdf", "pdf"),

  zip: format("application/zip", "zip"),
  "7z": format("application/x-7z-compressed", "7z"),
  rar: format("application/vnd.rar", "rar"),
  tar: format("application/x-tar", "tar"),
  "tar.gz": format("application/x-compressed-tar", "tar.gz", "tgz"),
  "tar.bz2": format("application/x-bzip2-compressed-tar", "tar.bz2", "tbz2", "tbz"),
  "tar.xz": format("application/x-xz-compressed-tar", "tar.xz", "txz"),
  "tar.zst": format("application/x-zstd-compressed-tar", "tar.zst", "tzst"),
  gz: format("application/gzip", "gz"),
} as const satisfies Record<string, Format>;

export type FormatId = keyof typeof FORMATS;

export const FORMAT_IDS = Object.keys(FORMATS) as FormatId[];

export function formatOfMime(mime: string): FormatId | undefined {
  return FORMAT_IDS.find((id) => FORMATS[id].mime === mime);
}

const BY_EXTENSION = new Map(
  FORMAT_IDS.flatMap((id) => FORMATS[id].extensions.map((extension) => [extension, id] as const)),
);

/** The longest known extension wins, so `a.tar.gz` is not taken for a plain gz. */
export function splitExtension(filename: string): { stem: string; format?: FormatId } {
  const last = filename.lastIndexOf(".");
  for (const dot of [filename.lastIndexOf(".", last - 1), last]) {
    const format = dot < 0 ? undefined : BY_EXTENSION.get(filename.slice(dot + 1).toLowerCase());
    if (format) return { stem: filename.slice(0, dot), format };
  }
  return { stem: filename };
}

/** The input's name, without any folders, and with the target's extension. */
export function outputName(inputName: string, target: FormatId): string {
  const base = inputName.split(/[/\\]/).pop() ?? "";
  return `${splitExtension(base).stem || "converted"}.${target}`;
}

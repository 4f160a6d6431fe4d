/** How a file's content shows its format. Marks are written with one character for each byte. */
export type Signature =
  /** The file starts with one of these marks, with which no text starts. */
  | { by: "magic"; marks: readonly string[] }
  /** The file-type library knows it, by the record's media type or one of its aliases. */
  | { by: "file-type" }
  /** A zip whose `mimetype` entry holds the record's media type, as in ODF and EPUB. */
  | { by: "zip-mimetype" }
  /** An OOXML package with a part of this name, in lower case. */
  | { by: "ooxml-part"; part: RegExp }
  /** An OLE file with one of these streams at its top level, in lower case. */
  | { by: "ole-stream"; streams: readonly string[] }
  /** XML whose first element has this name, in lower case and without a prefix. It also names `namespace`, if given. */
  | { by: "xml-root"; root: string; namespace?: string }
  /** ODF as one XML file, whose first element says that it holds this kind of document. */
  | { by: "flat-odf"; holds: "text" | "spreadsheet" | "presentation" | "graphics" }
  /** An ISO media file with such a brand: among all that it lists, or as its first, the major one. */
  | { by: "iso-brand"; brand: RegExp; among: "all" | "major" }
  /** A tar in the record's compression. */
  | { by: "compressed-tar" }
  /** Plain text, which only the declared type or the file's name tells from other text. */
  | { by: "text" }
  /** No rule of this list is enough, so inspect/type has code for the format. */
  | { by: "code" };

type CommonFields = {
  /** What a person calls it. */
  label: string;
  /** The canonical media type: the one in file records and in the matrix. */
  mime: string;
  /** Other media types that clients declare for it. A subtype's `x-` or `vnd.` prefix makes no difference. */
  aliases: readonly string[];
  /** The usual one first. */
  extensions: readonly [string, ...string[]];
  /** Those of its templates and its variants with macros. They are read as this format, and never written. */
  variantExtensions?: readonly string[];
  signature: Signature;
  /** A document that is a zip, and has a zip's targets after its own. */
  alsoZip?: true;
};

type FfmpegNames = {
  /** One demuxer, or several with commas between them, among which ffmpeg may choose. */
  demuxer: string;
};

export type OfficeNames = {
  /** Present if LibreOffice opens the file as it is. Text that we prepare first, such as CSV or HTML, has none. */
  importFilter?: string;
  /** Tried when `importFilter` cannot read the file. */
  olderImportFilter?: string;
  /** Opens the file once one of our engines has written it. */
  preparedImportFilter?: string;
  /** Present if LibreOffice writes the format: one filter, or one for each kind of document that it is written from. */
  exportFilter?: string | Partial<Record<DocumentKind, string>>;
  /** What the format's filters are told, in both directions. */
  filterOptions?: string;
  container: "ooxml" | "odf" | "flat-odf" | "zip" | "ole" | "other";
  /** Whether LibreOffice can open such a file that is locked with a password. */
  lockable: boolean;
  /** Present if LibreOffice reads only some versions of the format: what to do with a file of another. */
  ifUnreadable?: string;
};

export type DocumentKind = "text" | "sheet" | "slides" | "drawing";

export type Compressor = "gzip" | "bzip2" | "xz" | "zstd" | "compress";

export type ImageFormat = CommonFields & {
  kind: "image";
  /** The longest side that we write, in pixels. Null for a format that we only read. */
  largestSide: number | null;
  /** For an animation that can become a video. */
  ffmpeg?: FfmpegNames;
};

export type AudioFormat = CommonFields & { kind: "audio"; ffmpeg: FfmpegNames };

export type VideoFormat = CommonFields & { kind: "video"; ffmpeg: FfmpegNames };

export type TextFormat = CommonFields & { kind: "text"; office: OfficeNames };

export type SheetFormat = CommonFields & { kind: "sheet"; office: OfficeNames };

export type SlidesFormat = CommonFields & { kind: "slides"; office: OfficeNames };

export type DrawingFormat = CommonFields & { kind: "drawing"; office: OfficeNames };

export type PdfFormat = CommonFields & {
  kind: "pdf";
  /** The longest side of a picture that we put on a page, in pixels. */
  largestSide: number;
  /** LibreOffice has a PDF filter for each kind of document. */
  exportFilters: Record<DocumentKind, string>;
  /** Opens a PDF as a text document. */
  importFilter: string;
};

export type ArchiveFormat = CommonFields & {
  kind: "archive";
  /** The program that compresses the whole file, if one does. */
  compressor: Compressor | null;
};

/** Written for programs to read. Nothing converts from it. */
export type DataFormat = CommonFields & { kind: "data" };

export type Format =
  | ImageFormat
  | AudioFormat
  | VideoFormat
  | TextFormat
  | SheetFormat
  | SlidesFormat
  | DataFormat
  | DrawingFormat
  | PdfFormat
  | ArchiveFormat;

export type FormatKind = Format["kind"];

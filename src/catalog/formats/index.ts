import { ARCHIVE_FORMATS } from "./archive";
import { AUDIO_FORMATS } from "./audio";
import { DATA_FORMATS } from "./data";
import { DRAWING_FORMATS } from "./drawing";
import { IMAGE_FORMATS } from "./image";
import { PDF_FORMATS } from "./pdf";
import type { Format, FormatKind } from "./record";
import { SHEET_FORMATS } from "./sheet";
import { SLIDES_FORMATS } from "./slides";
import { SUBTITLE_FORMATS } from "./subtitles";
import { TEXT_FORMATS } from "./text";
import { VIDEO_FORMATS } from "./video";

export type { Compressor, DocumentKind, Format, FormatKind, OfficeNames, Signature } from "./record";

const RECORDS = {
  ...IMAGE_FORMATS,
  ...AUDIO_FORMATS,
  ...VIDEO_FORMATS,
  ...TEXT_FORMATS,
  ...SUBTITLE_FORMATS,
  ...SHEET_FORMATS,
  ...SLIDES_FORMATS,
  ...DATA_FORMATS,
  ...DRAWING_FORMATS,
  ...PDF_FORMATS,
  ...ARCHIVE_FORMATS,
};

/** A format's id is also its name as a `target_format`. */
export type FormatId = keyof typeof RECORDS;

type KindOf<Id extends FormatId> = (typeof RECORDS)[Id]["kind"];

/** The ids of the formats of a kind: `FormatOfKind<"slides">` is `"pptx" | "ppt" | …`. */
export type FormatOfKind<Kind extends FormatKind> = {
  [Id in FormatId]: KindOf<Id> extends Kind ? Id : never;
}[FormatId];

/** Every format, by its id. To add one, write its record in the file of its kind. */
export const FORMATS: { readonly [Id in FormatId]: Extract<Format, { kind: KindOf<Id> }> } = RECORDS;

export const FORMAT_IDS = Object.keys(FORMATS) as FormatId[];

/** The kinds that LibreOffice opens. */
export const DOCUMENT_KINDS = ["text", "sheet", "slides", "drawing"] as const;

export function isOfKind<Kind extends FormatKind>(id: FormatId, ...kinds: Kind[]): id is FormatOfKind<Kind> {
  return kinds.some((kind) => FORMATS[id].kind === kind);
}

export function formatsOfKind<Kind extends FormatKind>(...kinds: Kind[]): FormatOfKind<Kind>[] {
  return FORMAT_IDS.filter((id) => isOfKind(id, ...kinds));
}

/** The archive format as which a file can be unpacked, if any. */
export function asArchive(id: FormatId): FormatOfKind<"archive"> | undefined {
  if (FORMATS[id].alsoZip) return "zip";
  return isOfKind(id, "archive") ? id : undefined;
}

export function formatOfMime(mime: string): FormatId | undefined {
  return FORMAT_IDS.find((id) => FORMATS[id].mime === mime);
}

const BY_EXTENSION = new Map(
  FORMAT_IDS.flatMap((id) => FORMATS[id].extensions.map((extension) => [extension, id] as const)),
);

const BY_VARIANT_EXTENSION = new Map(
  FORMAT_IDS.flatMap((id) => (FORMATS[id].variantExtensions ?? []).map((extension) => [extension, id] as const)),
);

/**
 * The longest known extension wins, so `a.tar.gz` is not taken for a plain gz.
 * `a.xlsm` gives `variantOf` and no `format`, because a result cannot be written under such a name.
 */
export function splitExtension(filename: string): { stem: string; format?: FormatId; variantOf?: FormatId } {
  const last = filename.lastIndexOf(".");
  for (const dot of [filename.lastIndexOf(".", last - 1), last]) {
    const format = dot < 0 ? undefined : BY_EXTENSION.get(filename.slice(dot + 1).toLowerCase());
    if (format) return { stem: filename.slice(0, dot), format };
  }
  const variantOf = last < 0 ? undefined : BY_VARIANT_EXTENSION.get(filename.slice(last + 1).toLowerCase());
  return variantOf ? { stem: filename.slice(0, last), variantOf } : { stem: filename };
}

/** The input's name, without any folders, and with the target's extension. */
export function outputName(inputName: string, target: FormatId): string {
  const base = inputName.split(/[/\\]/).pop() ?? "";
  return `${splitExtension(base).stem || "converted"}.${target}`;
}

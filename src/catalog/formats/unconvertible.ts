import { quoted } from "../../core/spelling";
import { FORMATS, formatOfMime, splitExtension } from ".";

// Content that nothing converts, and whose media type would tell a person nothing.

export const UNKNOWN = "application/octet-stream";
export const OLE = "application/x-cfb";
export const LOCKED_OFFICE = "application/encrypted";
export const SPLIT_ARCHIVE = "application/x-split-archive";
export const TEXT_WITH_NUL = "application/x-text-with-nul";

const SPLIT_NAME = /\.(z\d{2,3}|r\d\d|part\d+\.rar|(7z|zip|rar|tar|t?gz|bz2|xz|zst)\.\d{3})$/i;

const EXPLANATIONS: Record<string, string> = {
  [UNKNOWN]: "The file's content is not of any type that is known here. It may be damaged or encrypted.",
  [OLE]:
    "The file is a Microsoft compound file that holds no document of a kind that is known here. " +
    "It may be a Project file, a thumbnail cache or an installer.",
  [LOCKED_OFFICE]:
    "The file is a locked Office document, which does not reveal its kind. End its name with .docx, .xlsx, .xlsb or .pptx.",
  [SPLIT_ARCHIVE]:
    "The file is one part of a split archive, and cannot be opened alone. Join the parts into one archive first.",
  [TEXT_WITH_NUL]: "The file looks like text, but holds NUL (zero) bytes. Remove them, or save it again as UTF-8.",
};

/** Whether archivers give such a name to the parts of a split archive. The last part of a zip has a plain name. */
export function isSplitArchiveName(filename: string): boolean {
  return SPLIT_NAME.test(filename);
}

/**
 * Whole sentences on why such content cannot be used, or undefined if its media type says enough.
 * `declaredMime` and the file's name tell what it was meant to be.
 */
export function explainContent(mime: string, filename = "", declaredMime = ""): string | undefined {
  if (mime !== UNKNOWN) return Object.hasOwn(EXPLANATIONS, mime) ? EXPLANATIONS[mime] : undefined;
  if (isSplitArchiveName(filename)) return EXPLANATIONS[SPLIT_ARCHIVE];
  const named = splitExtension(filename).format;
  const promised = formatOfMime(declaredMime) ?? named;
  if (!promised) return EXPLANATIONS[UNKNOWN];
  const promise = promised === named ? "name" : "declared type";
  return (
    `The file's ${promise} promises ${promised} (${FORMATS[promised].label}), but it does not start as such a file does. ` +
    "Its start is damaged, or it is something else."
  );
}

/** A sentence to add to a refusal. A middle part starts with any bytes, so it can pass for text or another format. */
export function splitArchiveHint(filename = ""): string {
  return isSplitArchiveName(filename) ? " Its name is that of one part of a split archive. Join the parts first." : "";
}

/** Why a file has no target at all. */
export function whyUnconvertible(mime: string, filename?: string): string {
  return explainContent(mime, filename) ?? `Files of type ${mime} cannot be converted.`;
}

/** Why a declared type is not a fair name for the content. */
export function whyMismatched(mime: string, filename: string, declaredMime: string): string {
  const cause = explainContent(isSplitArchiveName(filename) ? SPLIT_ARCHIVE : mime, filename, declaredMime);
  if (!cause) return `The content is ${mime}, not ${quoted(declaredMime)}.`;
  return `The content is not ${quoted(declaredMime)}. ${cause}`;
}

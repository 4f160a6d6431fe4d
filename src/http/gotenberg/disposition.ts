import { headerText } from "./extra-headers";

/** A name, and a value in quotes or up to the next semicolon. */
const PARAMETER = /(?:^|;)[ \t]*([\w*-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^;]*))/g;

/** Reads a value of RFC 8187, such as UTF-8''na%C3%AFve.pdf. */
function decodeExtended(value: string): string | undefined {
  const [, charset, encoded] = /^(utf-8|iso-8859-1|us-ascii)'[^']*'(.+)$/i.exec(value) ?? [];
  if (!charset || !encoded) return undefined;
  const bytes = encoded.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return charset.toLowerCase() === "utf-8" ? headerText(bytes) : bytes;
}

/** The file name in a Content-Disposition header, without folders. The type before it may be missing, as S3 allows. */
export function dispositionName(header: string): string | undefined {
  const parameters = new Map<string, string>();
  for (const [, name = "", inQuotes, bare = ""] of header.matchAll(PARAMETER)) {
    // Any other backslash is kept, because servers on Windows send paths with them unescaped.
    parameters.set(name.toLowerCase(), inQuotes?.replace(/\\(["\\])/g, "$1") ?? bare.trim());
  }
  const path = decodeExtended(parameters.get("filename*") ?? "") ?? headerText(parameters.get("filename") ?? "");
  const name = (path.split(/[/\\]/).at(-1) ?? "")
    .replace(/\p{Cc}/gu, "")
    .slice(-1024)
    .toWellFormed();
  return ["", ".", ".."].includes(name) ? undefined : name;
}

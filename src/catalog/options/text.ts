import { option } from "./spec";

/** Names that Windows, Python and iconv use, without their punctuation, where the web's list lacks them. */
const ALIASES: Record<string, string> = {
  utf8sig: "utf-8",
  utf8bom: "utf-8",
  cp65001: "utf-8",
  utf16: "utf-16le",
  utf16le: "utf-16le",
  utf16be: "utf-16be",
  utf32: "utf-32le",
  utf32le: "utf-32le",
  utf32be: "utf-32be",
  ansi: "windows-1252",
  latin9: "iso-8859-15",
  macroman: "macintosh",
  maccyrillic: "x-mac-cyrillic",
  cp874: "windows-874",
  cp932: "shift_jis",
  cp936: "gbk",
  cp949: "euc-kr",
  cp950: "big5",
  eucjp: "euc-jp",
  euckr: "euc-kr",
  shiftjis: "shift_jis",
  koi8r: "koi8-r",
};

/** The standard name of an encoding, or nothing if it cannot be decoded. */
export function encodingNamed(name: string): string | undefined {
  const bare = name.toLowerCase().replace(/[-_ ]/g, "");
  if (Object.hasOwn(ALIASES, bare)) return ALIASES[bare];
  for (const label of [name, bare, bare.replace(/^win(dows)?/, "cp")]) {
    try {
      const { encoding } = new TextDecoder(label as Bun.Encoding);
      if (encoding !== "x-user-defined") return encoding;
    } catch {
      // Try the next spelling.
    }
  }
  return undefined;
}

export const ENCODING = option({
  key: "encoding",
  label: "Encoding",
  group: "Input",
  help: "The input's encoding, such as utf-8, windows-1252 or shift_jis. Default: detected.",
  type: "string",
  check: (value) =>
    encodingNamed(value) ? undefined : "an encoding such as utf-8, utf-16le, latin1, windows-1251, shift_jis or gbk",
});

/** Only a plan sets this. */
export const FROM_WORKBOOK = option({
  key: "from_workbook",
  label: "From a workbook",
  group: "Input",
  help: "The page was saved from a workbook, so its HTML comments are not a reviewer's.",
  type: "boolean",
  default: "false",
});

/** Only a plan sets this. */
export const FOR_OFFICE = option({
  key: "for_office",
  label: "For LibreOffice",
  group: "Input",
  help: "LibreOffice will read the page, so it keeps to simple styles, and its math is written as text.",
  type: "boolean",
  default: "false",
});

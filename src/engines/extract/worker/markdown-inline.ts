import type { Inline, Look, Picture, TextRun } from "./content";
import { numberOfNote } from "./write-text";

export type Draft = {
  notes: Map<Inline, number>;
  /** The address under which the result names a picture. Without one, only its description is written. */
  addressOf(picture: Picture): string | undefined;
};

/** Signs that are markup anywhere in a line. An underscore inside a word is not, nor is an & that starts no entity. */
const MARKUP = /[\\`*[\]<|~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w*(;|$))|(?<=\S)\$/gu;
/** Signs that are markup at the start of a line. */
const LINE_MARKUP = /^(?:>|#(?=#*(?:\s|$))|[-+](?=[\s-]|$)|=(?==*$)|:(?=-))|(?<=^\d+)[.)](?=\s|$)/;
/** Any other scheme may run a script, or names a file on the author's computer. */
const SAFE_ADDRESS = /^(?:(?:https?|ftp|mailto|tel):|[^:#\\][^:\\]*$)/i;

const LINE_BREAK = "  \n";

const escaped = (text: string): string => text.replace(MARKUP, "\\$&");

export const isSafeAddress = (address: string): boolean => SAFE_ADDRESS.test(address.trim());

function writtenAddress(address: string): string {
  const encoded = (sign: string): string =>
    sign < "\x80" ? `%${sign.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}` : encodeURI(sign);
  return address
    .trim()
    .replace(/[\s\p{Cc}()<>\\|`"]/gu, encoded)
    .replace(/&(?=#?\w+;)/g, "&amp;");
}

function markerOf({ bold, italic, strike, code }: Look): string {
  if (strike) return "~~";
  return code ? "`" : `${bold ? "**" : ""}${italic ? "*" : ""}`;
}

/** Joins neighbours that look the same, so that a word split over two runs stays one word. */
function merged(inlines: Inline[], draft: Draft): Inline[] {
  const result: Inline[] = [];
  const plain = (inline: Inline): Inline[] => {
    if (inline.kind === "link" && !isSafeAddress(inline.address)) return inline.content.flatMap(plain);
    if (inline.kind === "picture" && !draft.addressOf(inline)) return [{ kind: "text", text: inline.alt }];
    return [inline];
  };
  for (const inline of inlines.flatMap(plain)) {
    const last = result.at(-1);
    if (inline.kind === "text" && inline.text === "") continue;
    if (inline.kind === "text" && last?.kind === "text" && markerOf(last) === markerOf(inline))
      last.text += inline.text;
    else result.push(inline.kind === "text" ? { ...inline } : inline);
  }
  return result;
}

function codeSpan(text: string): string {
  // In a table a bar must be escaped, and elsewhere that would show. Nor can code hold a line break.
  if (/[`|\n]/.test(text)) return escaped(text);
  return `\`${text}\``;
}

/** Splits off the signs at each end of a text that pass a test. */
function splitEdges(text: string, starts: RegExp, ends: RegExp): [string, string, string] {
  const signs = [...text];
  const first = signs.findIndex((sign) => !starts.test(sign));
  const last = signs.findLastIndex((sign) => !ends.test(sign)) + 1;
  if (first < 0 || last <= first) return [text, "", ""];
  return [signs.slice(0, first).join(""), signs.slice(first, last).join(""), signs.slice(last).join("")];
}

const SPACE = /\s/;
const APART = /[\s.,;:!?()"'-]/;
const SPACE_OR_SIGN = /[\s\p{P}\p{S}]/u;

/** Markdown sees no emphasis that has a space just inside its marker, or a sign inside and a letter outside. */
function writeRun(run: TextRun, before: string, next: Inline | undefined): string {
  const marker = markerOf(run);
  if (!marker) return escaped(run.text);
  const after = next ? (next.kind === "text" && !markerOf(next) ? next.text : "x") : "";
  const isFreeAtStart = marker === "`" || before === "" || APART.test(before) || /^\s/.test(run.text);
  const isFreeAtEnd = marker === "`" || after === "" || APART.test(after.charAt(0)) || /\s$/.test(run.text);
  const [lead, core, trail] = splitEdges(
    run.text,
    isFreeAtStart ? SPACE : SPACE_OR_SIGN,
    isFreeAtEnd ? SPACE : SPACE_OR_SIGN,
  );
  // Two markers that touch would be read as one.
  if (!core || (!lead && before === marker[0])) return escaped(run.text);
  return escaped(lead) + (marker === "`" ? codeSpan(core) : marker + escaped(core) + marker) + escaped(trail);
}

function writeInline(inline: Exclude<Inline, TextRun>, draft: Draft): string {
  if (inline.kind === "note") return `[^${numberOfNote(draft.notes, inline)}]`;
  if (inline.kind === "picture") {
    return `![${escaped(inline.alt.replace(/\s+/g, " ").trim())}](${writtenAddress(draft.addressOf(inline) ?? "")})`;
  }
  const [lead, label, trail] = splitEdges(writeInlines(inline.content, draft), SPACE, SPACE);
  if (!label) return lead;
  return `${lead}[${label.replace(/\s+/g, " ").replace(/^\^/, "\\^")}](${writtenAddress(inline.address)})${trail}`;
}

function writeInlines(inlines: Inline[], draft: Draft): string {
  const pieces: string[] = [];
  const all = merged(inlines, draft);
  for (const [at, inline] of all.entries()) {
    const before = pieces.at(-1)?.at(-1) ?? "";
    let piece = inline.kind === "text" ? writeRun(inline, before, all[at + 1]) : writeInline(inline, draft);
    // What is harmless by itself may complete the markup beside it.
    if (piece.startsWith("[") && /[!^]/.test(before)) pieces.push(`${pieces.pop()?.slice(0, -1)}\\${before}`);
    if (all[at - 1]?.kind === "note") piece = piece.replace(/^[(:]/, "\\$&");
    if (/\S/.test(before)) piece = piece.replace(/^\$/, "\\$");
    if (piece) pieces.push(piece);
  }
  return pieces.join("");
}

/** Lines for a place in which no block can start, such as a table's cell. None of them is empty. */
export function writeLines(inlines: Inline[], draft: Draft): string[] {
  const lines = writeInlines(inlines, draft).split(/[\n\r\v\f\u2028\u2029]/);
  return lines
    .map((line) =>
      line
        .replace(/\p{Cc}/gu, " ")
        .trimEnd()
        .replace(/^ +/, ""),
    )
    .filter(Boolean);
}

export function writeParagraph(inlines: Inline[], draft: Draft): string {
  return writeLines(inlines, draft)
    .map((line) => line.replace(LINE_MARKUP, "\\$&"))
    .join(LINE_BREAK);
}

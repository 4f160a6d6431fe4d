import { needsStoredResult } from "./stored-results";

/** A control word with its number, an escaped character, or a brace. */
const TOKEN = /\\([a-z]+)(-?\d+)? ?|\\[^a-z]|[{}]/gi;

type Span = { start: number; end: number };

type OpenField = { depth: number; word: Span; code?: Span; codeDepth?: number };

function instructionIn(code: string): string {
  return code.replace(/[\r\n]/g, "").replace(TOKEN, (token) => (token === "\\\\" ? "\\" : ""));
}

/** Takes and gives RTF as Latin-1. Of each field that LibreOffice would show wrongly, only the result stays. */
export function withStoredRtfResults(rtf: string, editable: boolean): string {
  if (!rtf.includes("\\fldrslt")) return rtf;
  const names = Array.from(rtf.matchAll(/\\bkmkstart(?:\\[a-z]+\d*)*\s+([^{}]*)/g), ([, name = ""]) => name);
  const context = { editable, bookmarks: new Set(names.map((name) => instructionIn(name).trim().toLowerCase())) };
  const cuts: Span[] = [];
  const fields: OpenField[] = [];
  const groupStarts: number[] = [];
  const tokens = new RegExp(TOKEN);
  for (let token = tokens.exec(rtf); token; token = tokens.exec(rtf)) {
    const [text, word, number] = token;
    const span = { start: token.index, end: tokens.lastIndex };
    const field = fields.at(-1);
    if (text === "{") groupStarts.push(span.start);
    else if (text === "}") {
      if (field?.code && field.codeDepth === groupStarts.length) {
        field.code.end = span.end;
        field.codeDepth = undefined;
      }
      if (field?.depth === groupStarts.length) fields.pop();
      groupStarts.pop();
    } else if (word === "bin") tokens.lastIndex += Math.max(0, Number(number ?? 0));
    else if (word === "field") fields.push({ depth: groupStarts.length, word: span });
    else if (word === "fldinst" && field) {
      field.code = { start: groupStarts.at(-1) ?? span.start, end: span.end };
      field.codeDepth = groupStarts.length;
    } else if (word === "fldrslt" && field?.code && field.codeDepth === undefined) {
      const instruction = instructionIn(rtf.slice(field.code.start, field.code.end));
      if (needsStoredResult(instruction, context)) cuts.push(field.word, field.code, span);
    }
  }

  let kept = "";
  let position = 0;
  for (const { start, end } of cuts.sort((a, b) => a.start - b.start)) {
    if (start >= position) kept += rtf.slice(position, start);
    position = Math.max(position, end);
  }
  return kept + rtf.slice(position);
}

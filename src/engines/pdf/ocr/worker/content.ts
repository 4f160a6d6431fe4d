import { type Matrix, multiply } from "../../edit/worker/page-drawing";
import { tokensOf } from "../../worker/tokens";

// What one stream of content draws, as far as OCR needs to know.

type Span = { start: number; end: number };

export type Content = {
  /** The pictures and forms that it names, each with the transformation at that point. */
  drawn: { name: string; matrix: Matrix }[];
  inlinePictures: { width: number; height: number; matrix: Matrix }[];
  /** The strings that it shows invisibly, and that can go without moving any visible text. */
  invisible: Span[];
  /** Whether tags refer to any of those strings. */
  isTagged: boolean;
};

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];
const INVISIBLE_MODE = 3;
const SHOWS_TEXT = new Set(["Tj", "TJ", "'", '"']);
/** After these, the place of text no longer depends on the width of what was shown before. */
const STARTS_LINE = new Set(["Td", "TD", "Tm", "T*", "'", '"', "BT", "ET"]);
/** More than an operator has, or than the dictionary of an inline picture needs. */
const MOST_OPERANDS = 64;

function inlineSide(operands: readonly string[], ...keys: string[]): number {
  return Number(operands[operands.findIndex((operand) => keys.includes(operand)) + 1]);
}

/** `text` holds one character for each byte. */
export function readContent(text: string): Content {
  const content: Content = { drawn: [], inlinePictures: [], invisible: [], isTagged: false };
  let state = { matrix: IDENTITY, isInvisible: false };
  const saved: (typeof state)[] = [];
  const marks: ("stamp" | "tag" | "other")[] = [];
  let operands: string[] = [];
  let strings: Span[] = [];
  let lineStart = 0;
  let start = 0;

  function show(): void {
    // Visible text that follows on the same line is placed by the widths of the invisible text.
    if (!state.isInvisible) content.invisible.length = lineStart;
    // A stamp may be drawn as shapes with its own invisible text, which is no earlier recognition.
    else if (!marks.includes("stamp")) {
      for (const string of strings) content.invisible.push(string);
      content.isTagged ||= marks.includes("tag");
    }
  }

  for (const { kind, text: token, end } of tokensOf(text)) {
    const span = { start, end };
    start = end;
    if (kind !== "word" || token === "true" || token === "false") {
      const isString = token === "(" || (token[0] === "<" && token !== "<<");
      if (isString && !/^\s*(\(\)|<>)$/.test(text.slice(span.start, end))) strings.push(span);
      if (operands.length < MOST_OPERANDS) operands.push(token);
      continue;
    }
    const { matrix } = state;
    if (STARTS_LINE.has(token)) lineStart = content.invisible.length;
    if (SHOWS_TEXT.has(token)) show();
    else if (token === "q") saved.push(state);
    else if (token === "Q") state = saved.pop() ?? state;
    else if (token === "Tr") state = { matrix, isInvisible: Number(operands[0]) === INVISIBLE_MODE };
    else if (token === "Do") {
      const isStamp = marks.includes("stamp");
      if (!isStamp) content.drawn.push({ name: operands[0] ?? "", matrix });
    } else if (token === "cm") {
      const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = operands.map(Number);
      state = { ...state, matrix: multiply([a, b, c, d, e, f], matrix) };
    } else if (token === "ID") {
      const [width, height] = [inlineSide(operands, "/W", "/Width"), inlineSide(operands, "/H", "/Height")];
      content.inlinePictures.push({ width, height, matrix });
    } else if (token === "BMC" || token === "BDC") {
      marks.push(operands.includes("/Pagination") ? "stamp" : operands.includes("/MCID") ? "tag" : "other");
    } else if (token === "EMC") marks.pop();
    operands = [];
    strings = [];
  }
  return content;
}

/** Empties the invisible strings. Every operator stays, so all else is drawn as before. */
export function withoutInvisibleText(text: string, { invisible }: Content): string {
  const kept = invisible.map(({ start }, at) => text.slice(invisible[at - 1]?.end ?? 0, start));
  return [...kept, text.slice(invisible.at(-1)?.end ?? 0)].join(" ()");
}

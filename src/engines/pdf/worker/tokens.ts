// Just enough of PDF's syntax to follow what a page draws, and to find where a stream's bytes begin.

/** A name keeps its slash and has its #-escapes undone. Strings, arrays' brackets and the like are `other`. */
export type Token = { kind: "name" | "number" | "word" | "other"; text: string; end: number };

const TOKEN = /%[^\r\n]*|\/[^\0\t\n\f\r ()<>[\]{}/%]*|<<|<[^<>]*>|[^\0\t\n\f\r ()<>[\]{}/%]+|[^\0\t\n\f\r ]/g;
const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)$/;

/** An inline picture has no length. It ends at an EI that is followed by text, which its own bytes seldom are. */
const INLINE_PICTURE_END = /EI(?=[\t\n\f\r ](?:[\t\n\f\r -~]{10}|[\t\n\f\r -~]{0,9}$)|$)/g;

function endOfString(text: string, start: number): number {
  let depth = 1;
  for (let at = start; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at + 1;
  }
  return text.length;
}

function endOfInlinePicture(text: string, start: number): number {
  INLINE_PICTURE_END.lastIndex = start;
  return INLINE_PICTURE_END.test(text) ? INLINE_PICTURE_END.lastIndex : text.length;
}

export function unescapeName(name: string): string {
  return name.replace(/#([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** `text` holds one character for each byte. */
export function* tokensOf(text: string): Generator<Token> {
  let end = 0;
  for (;;) {
    TOKEN.lastIndex = end;
    const found = TOKEN.exec(text)?.[0];
    if (found === undefined) return;
    end = TOKEN.lastIndex;
    if (found[0] === "%") continue;
    if (found === "(") end = endOfString(text, end);
    if (found === "ID") end = endOfInlinePicture(text, end);
    if (found[0] === "/") yield { kind: "name", text: unescapeName(found), end };
    else if (NUMBER.test(found)) yield { kind: "number", text: found, end };
    else yield { kind: /^[()<>[\]{}]/.test(found) ? "other" : "word", text: found, end };
  }
}

const NESTING_OPERATOR =
  /%[^\r\n]*|\(|(?<![^\0\t\n\f\r ()<>[\]{}])(?:[qQ]|[BE]T|B[DM]C|EMC|ID)(?![^\0\t\n\f\r ()<>[\]{}/%])/g;

/** The operators that open and close saved states, text and marked content. It is far quicker than `tokensOf`. */
export function* nestingOperatorsOf(text: string): Generator<string> {
  let end = 0;
  for (;;) {
    NESTING_OPERATOR.lastIndex = end;
    const found = NESTING_OPERATOR.exec(text)?.[0];
    if (found === undefined) return;
    end = NESTING_OPERATOR.lastIndex;
    if (found === "(") end = endOfString(text, end);
    else if (found === "ID") end = endOfInlinePicture(text, end);
    else if (found[0] !== "%") yield found;
  }
}

import { type Token, tokensOf } from "../../../worker/tokens";

// What a page draws is a list of instructions: operands, and then their operator.

export type Operand = Token & { start: number };

/** An inline picture is one instruction, from BI to EI, with the operator ID. */
export type Instruction = { operator: string; operands: Operand[]; start: number; end: number };

const SPACE_OR_COMMENT = /(?:[\0\t\n\f\r ]|%[^\r\n]*)*/y;
const NOT_OPERATORS = new Set(["true", "false", "null", "BI"]);
/** Viewers forgive a number such as --5 or 0.0-1, and one that touches its operator. */
const SLOPPY_NUMBER = /^([-+.\d]+)([a-zA-Z*'"]*)$/;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

export function* instructionsOf(content: string): Generator<Instruction> {
  let operands: Operand[] = [];
  let previousEnd = 0;
  for (const { kind, text, end } of tokensOf(content)) {
    SPACE_OR_COMMENT.lastIndex = previousEnd;
    SPACE_OR_COMMENT.test(content);
    const start = SPACE_OR_COMMENT.lastIndex;
    previousEnd = end;
    const [, digits, touching] = (kind === "word" && SLOPPY_NUMBER.exec(text)) || [];
    if (digits) {
      const number = Number.parseFloat(digits.replace(/^-+/, "-")) || 0;
      operands.push({ kind: "number", text: number.toFixed(5), start, end: start + digits.length });
      if (!touching) continue;
    } else if (kind !== "word" || NOT_OPERATORS.has(text)) {
      operands.push({ kind, text, start, end });
      continue;
    }
    yield { operator: touching ?? text, operands, start: operands[0]?.start ?? start, end };
    operands = [];
  }
}

/** A string's bytes, one character for each. Undefined for any other operand. */
export function stringOf(content: string, { kind, text, start, end }: Operand): string | undefined {
  if (kind !== "other") return undefined;
  if (text === "(") {
    return content.slice(start + 1, end - 1).replace(/\\([0-7]{1,3}|\r\n|.)|\r\n?/gs, (_, escaped?: string) => {
      if (escaped === undefined) return "\n";
      if (/^[0-7]/.test(escaped)) return String.fromCharCode(Number.parseInt(escaped, 8) & 0xff);
      return /^[\r\n]/.test(escaped) ? "" : (ESCAPES[escaped] ?? escaped);
    });
  }
  if (!text.startsWith("<") || !text.endsWith(">")) return undefined;
  const digits = text.replace(/[^\da-f]/gi, "");
  return Buffer.from(digits.length % 2 ? `${digits}0` : digits, "hex").toString("latin1");
}

export const asHexString = (bytes: string): string => `<${Buffer.from(bytes, "latin1").toString("hex")}>`;

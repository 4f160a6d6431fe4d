import { tokensOf } from "../../../worker/tokens";

// Follows the content that LibreOffice writes, which sets each text and picture with absolute coordinates.

/** One thing that is drawn. `start` and `end` enclose its operators. */
export type Drawn = { start: number; end: number; section: Section | undefined } & (
  | { kind: "path" }
  | { kind: "text"; baseline: number }
  | { kind: "object"; name: string; box: number[] }
);

/** A marked part of the content. Without a `mark` it is an artifact, which screen readers pass over. */
export type Section = { start: number; end: number; mark?: number };

/** For each code, whether the content spells out its text wherever it is shown, as it does for a ligature. */
export type Codes = Map<number, boolean>;

export type Drawing = {
  drawn: Drawn[];
  /** The character codes that are shown, by the name of their font. */
  codes: Map<string, Codes>;
  nextMark: number;
};

type Instruction = { operator: string; operands: string[]; start: number; end: number };

const BUILDS_PATH = new Set(["m", "re"]);
const PAINTS_PATH = new Set(["S", "s", "f", "F", "f*", "B", "B*", "b", "b*"]);

function* instructionsOf(content: string): Generator<Instruction> {
  let operands: string[] = [];
  let start = 0;
  for (const { kind, text, end } of tokensOf(content)) {
    if (kind !== "word") {
      operands.push(text);
      continue;
    }
    yield { operator: text, operands, start, end };
    operands = [];
    start = end;
  }
}

/** Undefined for a part that only spells out the text of its glyphs. */
function sectionOf({ operands, start, end }: Instruction): Section | undefined {
  if (operands[0] === "/Artifact") return { start, end };
  const at = operands.indexOf("/MCID");
  return at < 0 ? undefined : { start, end, mark: Number(operands[at + 1]) };
}

export function readDrawing(content: string): Drawing {
  const drawing: Drawing = { drawn: [], codes: new Map(), nextMark: 0 };
  const sections: (Section | undefined)[] = [];
  let pathStart: number | undefined;
  let text = { start: 0, baseline: Number.NaN, isShown: false };
  let font = "";
  let box: number[] = [];
  for (const instruction of instructionsOf(content)) {
    const { operator, operands, start, end } = instruction;
    const section = sections.findLast(Boolean);
    if (operator === "BMC" || operator === "BDC") {
      const opened = sectionOf(instruction);
      sections.push(opened);
      drawing.nextMark = Math.max(drawing.nextMark, (opened?.mark ?? -1) + 1);
    } else if (operator === "EMC") sections.pop();
    else if (BUILDS_PATH.has(operator)) pathStart ??= start;
    else if (operator === "n") pathStart = undefined;
    else if (PAINTS_PATH.has(operator) || operator === "sh") {
      drawing.drawn.push({ kind: "path", start: pathStart ?? start, end, section });
      pathStart = undefined;
    } else if (operator === "cm") {
      const [width = 0, , , height = 0, x = 0, y = 0] = operands.map(Number);
      box = [x, y, x + width, y + height];
    } else if (operator === "Do")
      drawing.drawn.push({ kind: "object", name: operands[0] ?? "", box, start, end, section });
    else if (operator === "BT") text = { start, baseline: Number.NaN, isShown: false };
    else if (operator === "Tf") font = operands[0] ?? "";
    else if ((operator === "Td" || operator === "Tm") && !text.isShown) text.baseline = Number(operands.at(-1));
    else if (operator === "Tj" || operator === "TJ") {
      text.isShown = true;
      const isSpelledOut = sections.includes(undefined);
      const codes = drawing.codes.get(font) ?? new Map();
      drawing.codes.set(font, codes);
      for (const string of operands.filter((operand) => operand[0] === "<")) {
        for (const code of Buffer.from(string.slice(1, -1), "hex"))
          codes.set(code, isSpelledOut && codes.get(code) !== false);
      }
    } else if (operator === "ET" && text.isShown) {
      drawing.drawn.push({ kind: "text", baseline: text.baseline, start: text.start, end, section });
    }
  }
  return drawing;
}

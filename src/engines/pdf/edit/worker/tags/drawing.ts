import { LANGUAGE_TAG } from "../../../../../catalog/pdf-metadata";
import { textOf } from "../../../worker/strings";
import { asHexString, instructionsOf as parse, stringOf } from "../pdfa/instructions";

// Follows what a page draws. Places and codes are right for LibreOffice, which writes absolute coordinates and hex strings.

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

/** What a piece of content shows. */
export type Contents = { pictures: number; paths: number; texts: number; artifacts: number; marks: number };

export type Drawing = {
  drawn: Drawn[];
  /** The character codes that are shown, by the name of their font. */
  codes: Map<string, Codes>;
  nextMark: number;
  /** Whether its marks are nested, numbered or given a language in a way that PDF/UA forbids. */
  hasBadMarks: boolean;
};

export const LARGEST_MARK = 1_000_000;

/** A section may keep its mark among the resources, under a name. */
type MarkNamed = (name: string) => number | undefined;

type Instruction = { operator: string; operands: string[]; start: number; end: number };

const BUILDS_PATH = new Set(["m", "re"]);
const PAINTS_PATH = new Set(["S", "s", "f", "F", "f*", "B", "B*", "b", "b*"]);

const SHOWS_TEXT = new Set(["Tj", "TJ", "'", '"']);

/** A string in brackets is given in hex too. */
function* instructionsOf(content: string): Generator<Instruction> {
  for (const { operands, ...instruction } of parse(content)) {
    const texts = operands.map((each) => (each.text === "(" ? asHexString(stringOf(content, each) ?? "") : each.text));
    yield { ...instruction, operands: texts };
  }
}

function hasBadLanguage({ operands }: Instruction): boolean {
  if (!operands.includes("/Lang")) return false;
  const hex = operands[operands.indexOf("/Lang") + 1] ?? "";
  return !LANGUAGE_TAG.test(textOf(`b:${hex.slice(1, -1).toLowerCase()}`));
}

/** Undefined for a part that only spells out the text of its glyphs. */
function sectionOf({ operands, start, end }: Instruction, markNamed: MarkNamed): Section | undefined {
  if (operands[0] === "/Artifact") return { start, end };
  const at = operands.indexOf("/MCID");
  const mark = at < 0 ? markNamed(operands[1] ?? "") : Number(operands[at + 1]);
  return mark === undefined ? undefined : { start, end, mark };
}

export function readDrawing(content: string, markNamed: MarkNamed = () => undefined): Drawing {
  const drawing: Drawing = { drawn: [], codes: new Map(), nextMark: 0, hasBadMarks: false };
  const sections: (Section | undefined)[] = [];
  let pathStart: number | undefined;
  let text = { start: 0, baseline: Number.NaN, shows: [] as Drawn[], hasSections: false };
  let font = "";
  let box: number[] = [];
  for (const instruction of instructionsOf(content)) {
    const { operator, operands, start, end } = instruction;
    const section = sections.findLast(Boolean);
    if (operator === "BMC" || operator === "BDC") {
      const opened = sectionOf(instruction, markNamed);
      const { mark = -1 } = opened ?? {};
      const isMixed = opened && section && (opened.mark === undefined) !== (section.mark === undefined);
      const isSound = Number.isInteger(mark) && mark >= -1 && mark <= LARGEST_MARK;
      if (isMixed || !isSound || hasBadLanguage(instruction)) drawing.hasBadMarks = true;
      sections.push(isSound ? opened : undefined);
      if (isSound) drawing.nextMark = Math.max(drawing.nextMark, mark + 1);
      text.hasSections ||= opened !== undefined;
    } else if (operator === "EMC") text.hasSections = sections.pop() !== undefined || text.hasSections;
    else if (BUILDS_PATH.has(operator)) pathStart ??= start;
    else if (operator === "n") pathStart = undefined;
    else if (PAINTS_PATH.has(operator) || operator === "sh") {
      drawing.drawn.push({ kind: "path", start: pathStart ?? start, end, section });
      pathStart = undefined;
    } else if (operator === "cm") {
      const [width = 0, , , height = 0, x = 0, y = 0] = operands.map(Number);
      box = [x, y, x + width, y + height];
    } else if (operator === "Do" || operator === "ID")
      drawing.drawn.push({ kind: "object", name: operands[0] ?? "", box, start, end, section });
    else if (operator === "BT") text = { start, baseline: Number.NaN, shows: [], hasSections: false };
    else if (operator === "Tf") font = operands[0] ?? "";
    else if ((operator === "Td" || operator === "Tm") && text.shows.length === 0)
      text.baseline = Number(operands.at(-1));
    else if (SHOWS_TEXT.has(operator)) {
      text.shows.push({ kind: "text", baseline: text.baseline, start, end, section });
      const isSpelledOut = sections.includes(undefined);
      const codes = drawing.codes.get(font) ?? new Map();
      drawing.codes.set(font, codes);
      for (const string of operands.filter((operand) => operand[0] === "<")) {
        for (const code of Buffer.from(string.slice(1, -1), "hex"))
          codes.set(code, isSpelledOut && codes.get(code) !== false);
      }
    } else if (operator === "ET" && text.hasSections) {
      for (const show of text.shows.splice(0)) drawing.drawn.push(show);
    } else if (operator === "ET" && text.shows.splice(0).length > 0) {
      drawing.drawn.push({ kind: "text", baseline: text.baseline, start: text.start, end, section });
    }
  }
  return drawing;
}

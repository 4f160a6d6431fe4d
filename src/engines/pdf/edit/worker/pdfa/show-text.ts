import type { Conforming } from "./conforming";
import type { Font } from "./fonts/font";
import { asHexString, type Instruction, stringOf } from "./instructions";

export type TextState = { font?: Font; size: number; mode: number; letterSpacing: number; wordSpacing: number };

export const INVISIBLE = 3;

/** Asks the font for each glyph. If any must go or changes its width, gives an instruction that moves no other. */
export function mendedText(
  job: Conforming,
  content: string,
  shown: Instruction,
  state: TextState,
  isSpelledOut: boolean,
): string | undefined {
  const { font, size, mode } = state;
  if (!font) return undefined;
  const { operator, operands } = shown;
  const pieces: (string | number)[] = [];
  let isChanged = false;
  const codes = job.shownCodes.get(font) ?? new Map<string, boolean>();
  job.shownCodes.set(font, codes);
  for (const operand of operands) {
    if (operand.kind === "number" && operator === "TJ") pieces.push(Number(operand.text));
    for (const code of font.split(stringOf(content, operand) ?? "")) {
      const { width, newWidth, isMissing } = font.glyph(code, mode !== INVISIBLE);
      if (!isMissing) codes.set(code, isSpelledOut && codes.get(code) !== false);
      if (isMissing) {
        const spacing = state.letterSpacing + (code === " " ? state.wordSpacing : 0);
        pieces.push((font.isVertical ? 1000 : -width) - (size ? (spacing * 1000) / size : 0));
        if (!/^[\t\n\r ]$/.test(code)) job.lose("glyph", font.name);
      } else if (typeof pieces.at(-1) === "string") pieces[pieces.length - 1] += code;
      else pieces.push(code);
      if (newWidth !== undefined) pieces.push(newWidth - width);
      isChanged ||= isMissing || newWidth !== undefined;
    }
  }
  if (!isChanged) return undefined;
  const written = pieces.map((piece) => (typeof piece === "string" ? asHexString(piece) : piece.toFixed(2)));
  const newLine = { "'": "T* ", '"': `${state.wordSpacing} Tw ${state.letterSpacing} Tc T* ` }[operator] ?? "";
  return `${newLine}[${written.join(" ")}] TJ`;
}

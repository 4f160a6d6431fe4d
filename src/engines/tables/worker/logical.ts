import type { Cell } from "./cells";

// LibreOffice has no type for TRUE and FALSE, but only a number format, which a cell from Excel often lacks.
// It reads even a plain TRUE as a formula, so the formula tells what such a 1 or 0 is.

const QUOTED_OR_REFERENCE = /"[^"]*"|\[[^\]]*\]/g;
const LOGICAL_CALL = /^(?:TRUE|FALSE|AND|OR|XOR|NOT|EXACT|IS(?!OWEEKNUM|PMT|O\.)[A-Z]+)\(\)$/;
const CHOICE_OF_LOGICALS = /^IF\([^;]*;(?:TRUE|FALSE)\(\);(?:TRUE|FALSE)\(\)\)$/;

function withoutArguments(formula: string): string {
  let depth = 0;
  let outermost = "";
  for (const character of formula) {
    if (character === ")") depth--;
    if (depth === 0) outermost += character;
    if (character === "(") depth++;
  }
  return outermost;
}

function isLogical(formula: string): boolean {
  const plain = formula.replace(/^of:=/, "").replace(QUOTED_OR_REFERENCE, "x").replaceAll(" ", "");
  const outermost = withoutArguments(plain);
  return /[<>=]/.test(outermost) || LOGICAL_CALL.test(outermost) || CHOICE_OF_LOGICALS.test(plain);
}

/** `formula` is in OpenDocument's spelling. */
export function withLogicalType(cell: Cell | null, formula: string | undefined): Cell | null {
  if (!formula || cell?.type !== "number" || !["0", "1"].includes(cell.value) || !isLogical(formula)) return cell;
  return { type: "boolean", value: String(cell.value === "1") };
}

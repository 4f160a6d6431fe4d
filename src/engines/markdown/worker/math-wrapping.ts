import { type ChildNode, type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";

const BREAKS_BEFORE = /^[=≠<>≤≥≈≡∼∝+−±∓×⋅∪∩∧∨→⇒⇔⟹⟺]$/;

function startsPiece(node: ChildNode): node is Element {
  return isTag(node) && node.name === "mo" && !node.attribs.form && BREAKS_BEFORE.test(textContent(node));
}

/**
 * Divides a formula at its outermost operators, into pieces that the style sheet lets wrap.
 * Chromium breaks no formula itself, and shrinks every page for one that is wider than the paper.
 */
export function inWrappingPieces(mathml: string): string {
  const [math] = parseDocument(mathml, { xmlMode: true, withStartIndices: true }).children.filter(isTag);
  const [row, ...others] = math?.children.filter(isTag) ?? [];
  if (row?.name !== "mrow" || others.length > 0 || Object.keys(row.attribs).length > 0) return mathml;

  let divided = "";
  let position = 0;
  for (const operator of row.children.slice(1).filter(startsPiece)) {
    const start = operator.startIndex ?? 0;
    // At the start of a piece, a minus would be spaced like the sign of a number.
    divided += `${mathml.slice(position, start)}</mrow><mrow><mo form="infix"`;
    position = start + "<mo".length;
  }
  return (divided + mathml.slice(position)).replace("display:block math", "display:flex");
}

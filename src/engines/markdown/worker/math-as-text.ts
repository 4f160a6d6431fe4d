import { type ChildNode, type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";

const SPACED_OPERATOR = /^[=≠<>≤≥≈≡∼∝+−±∓×÷⋅∗∈∉⊂⊆∪∩∧∨→←↔⇒⇔↦]$/;
const SCRIPT_CHARACTERS = "0123456789+−=()in";
const SMALL_CHARACTERS = { "^": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿ", _: "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢₙ" };
const COMBINING_ACCENTS: Record<string, string> = {
  ˆ: "\u0302",
  "~": "\u0303",
  "‾": "\u0304",
  "˙": "\u0307",
  "¨": "\u0308",
  "→": "\u20d7",
};

/** Brackets a part of a fraction or a root, unless it is one number or letter. */
function grouped(html = ""): string {
  const base = html.replace(/<\/?[ib]>/g, "").trim();
  return /^([\d.]+|.)[\p{No}\p{Lm}]*$/u.test(base) ? html.trim() : `(${html.trim()})`;
}

/** Written with Unicode's small characters, or else with ^ or _, so that 10² is not 102 in plain text. */
function script(sign: "_" | "^", html = ""): string {
  const text = html
    .replace(/<\/?[ib]>/g, "")
    .replace(/ *([+−=]) */g, "$1")
    .trim();
  const small = [...text].map((character) => SMALL_CHARACTERS[sign][SCRIPT_CHARACTERS.indexOf(character)]);
  return small.includes(undefined) ? sign + grouped(text) : small.join("");
}

function symbol(element: Element): string {
  const text = textContent(element).replace(/[\u2061-\u2064]/g, " ");
  const html = Bun.escapeHTML(text);
  if (element.name === "mo" && SPACED_OPERATOR.test(text))
    return element.attribs.form === "prefix" ? html : ` ${html} `;
  if (element.name === "mo" && text === ",") return ", ";
  return element.name === "mi" && /^\p{L}$/u.test(text) && !element.attribs.mathvariant ? `<i>${html}</i>` : html;
}

function written(node: ChildNode): string {
  if (!isTag(node) || node.name === "annotation" || node.name === "mphantom") return "";
  if (!node.children.some(isTag)) return node.name === "mspace" ? " " : symbol(node);
  const parts = node.children.map(written);
  const [first = "", second = "", third] = parts;
  switch (node.name) {
    case "mfrac":
      return node.attribs.linethickness === "0px" ? `${first}; ${second}` : ` ${grouped(first)}/${grouped(second)} `;
    case "msqrt":
      return `√${grouped(parts.join(""))}`;
    case "mroot":
      return `${script("^", second)}√${grouped(first)}`;
    case "msub":
    case "munder":
      return first + script("_", second);
    case "msup":
      return first + script("^", second);
    case "mover":
      return first + (COMBINING_ACCENTS[second] ?? script("^", second));
    case "msubsup":
    case "munderover":
      return `${first}${script("_", second)}${script("^", third)} `;
    case "menclose":
      return node.attribs.notation === "top" ? `${grouped(parts.join(""))}\u0305` : parts.join("");
    case "mtable":
      return parts.join("; ");
    case "mtr":
      return parts.join(" ").trim();
    default:
      return parts.join("");
  }
}

/** MathML as one line of text, because LibreOffice reads no math in HTML. */
export function mathAsText(mathml: string): string {
  return parseDocument(mathml, { xmlMode: true }).children.map(written).join("").replace(/ +/g, " ").trim();
}

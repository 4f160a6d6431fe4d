import { type ChildNode, type Element, isTag } from "domhandler";
import { textContent } from "domutils";
import { parseDocument } from "htmlparser2";

const SPACED_OPERATOR = /^[=≠<>≤≥≈≡∼∝+−±∓×÷⋅∗∈∉⊂⊆∪∩∧∨→←↔⇒⇔↦]$/;
const COMBINING_ACCENTS: Record<string, string> = {
  "^": "\u0302",
  "~": "\u0303",
  ˉ: "\u0304",
  "‾": "\u0305",
  "˙": "\u0307",
  "¨": "\u0308",
  "\u20d7": "\u20d7",
};

/** Brackets a part of a fraction or a root, unless it is one number or letter. */
function grouped(html = ""): string {
  const base = html.replace(/<(su[bp])>[^<]*<\/\1>|<\/?[ib]>/g, "").trim();
  return /^([\d.]+|.)$/u.test(base) ? html.trim() : `(${html.trim()})`;
}

/** A script is set tightly. One inside another cannot be raised twice, so it is written with ^ or _. */
function script(tag: "sub" | "sup", html = ""): string {
  const flat = html
    .replace(/<\/?i>/g, "")
    .replaceAll("<sup>", "^(")
    .replaceAll("<sub>", "_(")
    .replace(/<\/su[bp]>/g, ")");
  return `<${tag}>${flat.replace(/ (\S) /g, "$1").trim()}</${tag}>`;
}

function symbol(element: Element): string {
  const text = textContent(element).replace(/[\u2061-\u2064]/g, " ");
  const html = Bun.escapeHTML(text);
  if (element.name === "mo" && SPACED_OPERATOR.test(text)) return element.prev ? ` ${html} ` : html;
  if (element.name === "mo" && text === ",") return ", ";
  if (element.attribs.mathvariant?.startsWith("bold")) return `<b>${html}</b>`;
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
      return `${script("sup", second)}√${grouped(first)}`;
    case "msub":
    case "munder":
      return first + script("sub", second);
    case "msup":
      return first + script("sup", second);
    case "mover":
      return first + (COMBINING_ACCENTS[second] ?? script("sup", second));
    case "msubsup":
    case "munderover":
      return `${first}${script("sub", second)}${script("sup", third)} `;
    case "mtable":
      return parts.join("; ");
    case "mtr":
      return parts.join(" ").trim();
    default:
      return parts.join("");
  }
}

/** KaTeX's MathML as one line of text with raised and lowered parts, because LibreOffice reads no math in HTML. */
export function mathAsText(mathml: string): string {
  return parseDocument(mathml, { xmlMode: true }).children.map(written).join("").replace(/ +/g, " ").trim();
}

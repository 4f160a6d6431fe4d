import { readFileSync } from "node:fs";
import mathFont from "@fontsource/stix-two-math/files/stix-two-math-latin-400-normal.woff2" with { type: "file" };
import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";
import temml from "temml";
import primesFont from "temml/dist/Temml.woff2" with { type: "file" };
import temmlStyle from "temml/dist/Temml-Local.css" with { type: "file" };
import { embeddedPath } from "../../../system/platform";
import { mathAsText } from "./math-as-text";
import { inWrappingPieces } from "./math-wrapping";

const DISPLAYED = /^\$\$((?:[^$\\]|\\[\s\S])+)\$\$/;
const QUOTED = /^\$`([^`]+)`\$/;
/** In "$5 and $6", "$5-$6" and "$HOME/$USER", the second sign follows a space or starts a word, so it closes nothing. */
const INLINE = /^\$(?!\s)((?:[^$`\\]|\\[\s\S])+)(?<!\s)\$(?![A-Za-z\d])/;
/** Such as the "5, or 7 in US" of "$5, or 7 in US$". */
const PRICE_AND_WORDS = /^\d[\d.,]*[kKmM]?[\s/(]+[^\\^_=+]*\p{L}{2}[^\\^_=+]{0,200}$/u;

/** A formula whose source has no more characters than this is kept on one line. */
const SHORT_FORMULA = 40;
const ARRANGES_OWN_LINES = /\\(begin|tag|substack)/;

function inlineMath(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== "$") return false;
  const rest = state.src.slice(state.pos, state.posMax);
  const displayed = DISPLAYED.exec(rest);
  const followsWord = /[A-Za-z\d$]/.test(state.src[state.pos - 1] ?? "");
  const found = displayed ?? QUOTED.exec(rest) ?? (followsWord ? null : INLINE.exec(rest));
  const formula = found?.[1];
  if (!found || !formula || (!displayed && PRICE_AND_WORDS.test(formula.slice(0, 200)))) return false;
  if (!silent) Object.assign(state.push("math", "", 0), { content: formula, markup: displayed ? "$$" : "$" });
  state.pos += found[0].length;
  return true;
}

/** Lines between $$ and $$ are taken whole, so that one which starts with + or = begins no list or heading. */
function blockMath(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd();
  if ((state.sCount[first] ?? 0) - state.blkIndent >= 4 || !lineAt(first).startsWith("$$")) return false;
  const lines: string[] = [];
  for (let line = first; line < end; line++) {
    const text = line === first ? lineAt(line).slice(2) : lineAt(line);
    if (line > first && text === "" && lines[0] !== "") return false;
    lines.push(text);
    const closing = text.indexOf("$$");
    if (closing < 0) continue;
    if (closing !== text.length - 2) return false;
    if (silent) return true;
    Object.assign(state.push("math_block", "", 0), { content: lines.join("\n").slice(0, -2), markup: "$$" });
    state.line = line + 1;
    return true;
  }
  return false;
}

export function addMathSyntax(parser: MarkdownIt): void {
  parser.inline.ruler.after("escape", "math", inlineMath);
  parser.block.ruler.after("fence", "math_block", blockMath, { alt: ["paragraph", "blockquote", "list"] });
  parser.core.ruler.after("block", "math_fences", ({ tokens }) => {
    for (const token of tokens) {
      if (token.type === "fence" && token.info.trim() === "math")
        Object.assign(token, { type: "math_block", markup: "$$" });
    }
  });
}

/** LaTeX ignores \\ in a displayed formula, but Markdown editors start a new line there. */
function withLineBreaks(formula: string): string {
  if (!formula.includes("\\\\") || ARRANGES_OWN_LINES.test(formula)) return formula;
  const layout = formula.includes("&") ? "aligned" : "gathered";
  return `\\begin{${layout}}${formula}\n\\end{${layout}}`;
}

/** Sets how formulas are written. The counts that it returns grow as the document is rendered. */
export function renderMathWith(parser: MarkdownIt, form: "typeset" | "text"): { count: number; unreadable: number } {
  const formulas = { count: 0, unreadable: 0 };
  const macros = {};

  function render(formula: string, displayMode: boolean): string {
    formulas.count++;
    try {
      // MathML keeps printing linear. Chromium visits each positioned box of formulas set in HTML once for every page.
      const mathml = temml.renderToString(displayMode ? withLineBreaks(formula) : formula, {
        displayMode,
        macros,
        throwOnError: true,
        maxSize: [50, 500],
      });
      if (form === "text") return mathAsText(mathml);
      const fitted = formula.length > SHORT_FORMULA ? inWrappingPieces(mathml) : mathml;
      return fitted.replace("<math", () => `<math alttext="${Bun.escapeHTML(formula)}"`);
    } catch {
      formulas.unreadable++;
      const signs = displayMode ? "$$" : "$";
      return `<code>${signs}${Bun.escapeHTML(formula)}${signs}</code>`;
    }
  }

  const { rules } = parser.renderer;
  rules.math = (tokens, index) => render(tokens[index]?.content ?? "", tokens[index]?.markup === "$$");
  rules.math_block = (tokens, index) => `<p align="center">${render(tokens[index]?.content ?? "", true)}</p>\n`;
  return formulas;
}

function fontAddress(path: string): string {
  return `url(data:font/woff2;base64,${readFileSync(path, "base64")})`;
}

/** Temml's style sheet, with the fonts inside it. Temml's own font has only primes and script capitals. */
export function mathStyle(): string {
  const style = readFileSync(temmlStyle, "utf8").replace(/url\(['"]?[./]*Temml\.woff2['"]?\)/, fontAddress(primesFont));
  const layout = readFileSync(embeddedPath("markdown/math.css"), "utf8");
  return `${style} @font-face { font-family: "STIX Two Math"; src: ${fontAddress(mathFont)} } ${layout}`;
}

import type { MarkdownIt, StateCore, Token } from "markdown-it";
import { type Direction, directionOf } from "../../../core/text-direction";
import { textOf } from "./github";

/** Some grammars take quadratic time, so a longer block is printed without colours. */
const MAX_HIGHLIGHTED_CHARACTERS = 20_000;
/** A block of code with no more lines than this is not divided between pages. */
const SHORT_CODE_LINES = 12;
/** A column makes room for words of up to this length. Longer ones may be broken. */
const LONGEST_WHOLE_WORD = 22;
const LETTER_EM = 0.62;
const CELL_PADDING_EM = 1.4;

type Highlighter = {
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string }): { value: string };
};

function codeBlock({ content, info }: Pick<Token, "content" | "info">): string {
  // An import would bring the library's types, which declare a browser's globals for the whole project.
  const highlighter: Highlighter = require("highlight.js");
  const language = /^[\w+#-]*/.exec(info.trim())?.[0] ?? "";
  const canHighlight = content.length <= MAX_HIGHLIGHTED_CHARACTERS && highlighter.getLanguage(language);
  const html = canHighlight ? highlighter.highlight(content, { language }).value : Bun.escapeHTML(content);
  const isShort = content.length < SHORT_CODE_LINES * 100 && content.split("\n").length <= SHORT_CODE_LINES + 1;
  return `<pre${isShort ? ' class="short"' : ""}><code>${html}</code></pre>\n`;
}

function longestWord(text: string): number {
  return text.split(/\s/).reduce((longest, word) => Math.max(longest, Bun.stringWidth(word)), 1);
}

/** Tells the style sheet how many em each column and each table needs to keep its words whole. */
function measureTables({ tokens }: StateCore): void {
  let table: Token | undefined;
  let columns: { heading: Token; letters: number }[] = [];
  let position = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type === "table_open") {
      table = token;
      columns = [];
    } else if (token.type === "tr_open") position = 0;
    else if (token.type === "th_open" || token.type === "td_open") {
      const column = columns[position] ?? { heading: token, letters: 0 };
      column.letters = Math.max(column.letters, longestWord(textOf(tokens[index + 1])));
      columns[position++] = column;
    } else if (token.type === "table_close") {
      let total = 0;
      for (const { heading, letters } of columns) {
        const width = Math.min(letters, LONGEST_WHOLE_WORD) * LETTER_EM + CELL_PADDING_EM;
        heading.attrSet("style", `--column:${width.toFixed(1)};${heading.attrGet("style") ?? ""}`);
        total += width;
      }
      table?.attrSet("class", "measured");
      table?.attrSet("style", `--columns:${total.toFixed(1)}`);
    }
  }
}

/** A paragraph reads in the direction of its own words. A list, quote or table follows its first paragraph. */
function markDirections({ tokens }: StateCore, around: Direction): void {
  let opened: Token[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) opened.push(token);
    else if (token.type === "inline") {
      const direction = directionOf(textOf(token), around) ?? around;
      for (const block of opened) if (!/^t(head|body|r)$/.test(block.tag)) block.attrSet("dir", direction);
      opened = [];
    }
  }
}

/** Asks for a picture's description in its place, should it be missing. Most READMEs start with badges from the web. */
function markPictures({ tokens }: StateCore): void {
  for (const { children } of tokens) {
    for (const picture of children ?? []) {
      const isLinked = picture.type === "image" && picture.content && !/^data:/i.test(String(picture.attrGet("src")));
      if (isLinked) picture.attrSet("data-convertd-describe", "");
    }
  }
}

/** `direction` is that of the whole document, and is given only if it has right-to-left text. */
export function dressForBrowser(parser: MarkdownIt, direction: Direction | undefined): void {
  const { rules } = parser.renderer;
  rules.fence = (tokens, index) => codeBlock(tokens[index] ?? { content: "", info: "" });
  rules.code_block = rules.fence;
  parser.core.ruler.push("table_widths", measureTables);
  parser.core.ruler.push("pictures", markPictures);
  if (direction) parser.core.ruler.push("directions", (state) => markDirections(state, direction));
}

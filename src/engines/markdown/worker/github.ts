import Slugger from "github-slugger";
import MarkdownItParser, { type MarkdownIt, type StateCore, type StateInline, type Token } from "markdown-it";
import { addFootnotes } from "./footnotes";
import { addMathSyntax } from "./math";
import { containedHtml } from "./raw-html";

// What GitHub adds to CommonMark, beyond the tables and strikethrough that markdown-it has.

const MAX_NESTING = 200;
const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|$)/i;
const TASK = /^\[([ xX])\][ \t]+/;

/** The words of an inline token, without their markup. */
export function textOf(inline: Token | undefined): string {
  const parts = inline?.children?.filter(({ type }) => ["text", "code_inline", "math", "softbreak"].includes(type));
  return parts?.map(({ type, content }) => (type === "softbreak" ? " " : content)).join("") ?? "";
}

/** The parser skips whatever lies deeper than its limit. */
export function isNestedTooDeeply(tokens: Token[]): boolean {
  return tokens.some(({ level }) => level >= MAX_NESTING - 1);
}

/** Alerts and tasks are a quote and a list item whose first paragraph starts with a mark. */
function markAlertsAndTasks({ tokens }: StateCore): void {
  for (const [index, block] of tokens.entries()) {
    const paragraph = tokens[index + 1];
    const inline = tokens[index + 2];
    if (paragraph?.type !== "paragraph_open" || !inline) continue;
    const alert = block.type === "blockquote_open" ? ALERT.exec(inline.content) : null;
    const task = block.type === "list_item_open" ? TASK.exec(inline.content) : null;
    if (alert) {
      const kind = (alert[1] ?? "").toLowerCase();
      block.attrSet("class", `alert ${kind}`);
      block.info = kind.charAt(0).toUpperCase() + kind.slice(1);
      inline.content = inline.content.slice(alert[0].length);
      paragraph.hidden = inline.content === "";
      const paragraphEnd = tokens[index + 3];
      if (paragraphEnd) paragraphEnd.hidden = paragraph.hidden;
    } else if (task) {
      block.attrSet("class", "task");
      inline.content = `<span class="box">${task[1] === " " ? "☐" : "☑"} </span>${inline.content.slice(task[0].length)}`;
    }
  }
}

/** Gives each heading GitHub's anchor, and marks those that a link leads to. */
function anchorHeadings({ tokens, md }: StateCore): void {
  const slugger = new Slugger();
  const headings = new Map<string, Token>();
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "heading_open") continue;
    const anchor = slugger.slug(textOf(tokens[index + 1]));
    token.attrSet("id", anchor);
    headings.set(anchor, token);
  }
  for (const { children } of tokens) {
    for (const link of children ?? []) {
      const address = String(link.attrGet("href") ?? /href=["']([^"']*)/.exec(link.content)?.[1] ?? "");
      if (!address.startsWith("#")) continue;
      const anchor = md.utils.lib.mdurl.decode(address.slice(1)).toLowerCase();
      const heading = headings.get(anchor);
      if (!heading) continue;
      heading.meta = { isLinked: true };
      link.attrSet("href", `#${anchor}`);
    }
  }
}

/** GitHub also strikes out text between single tildes. */
function singleTildes(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== "~" || /[\w~]/.test(state.src[state.pos - 1] ?? "")) return false;
  const struck = /^~(?!\s)([^~`]+)(?<!\s)~(?![\w~])/.exec(state.src.slice(state.pos, state.posMax));
  if (!struck) return false;
  if (!silent) {
    state.push("s_open", "s", 1);
    state.push("text", "", 0).content = struck[1] ?? "";
    state.push("s_close", "s", -1);
  }
  state.pos += struck[0].length;
  return true;
}

/** An address needs a scheme or "www." to become a link. Otherwise README.md would be one. */
function linkBareAddresses({ linkify }: MarkdownIt): void {
  const matchAll = linkify.set({ fuzzyLink: true }).match.bind(linkify);
  linkify.match = (text) => matchAll(text)?.filter(({ schema, raw }) => schema !== "" || /^www\./i.test(raw)) ?? [];
}

export function createParser(): MarkdownIt {
  const parser = new MarkdownItParser({ html: true, linkify: true, maxNesting: MAX_NESTING });
  // Links are judged later, together with those in raw HTML.
  parser.validateLink = () => true;
  linkBareAddresses(parser);
  addFootnotes(parser);
  addMathSyntax(parser);
  parser.inline.ruler.after("strikethrough", "single_tildes", singleTildes);
  parser.core.ruler.before("inline", "alerts_and_tasks", markAlertsAndTasks);
  parser.core.ruler.push("anchors", anchorHeadings);

  const { rules } = parser.renderer;
  rules.html_block = (tokens, index) => containedHtml(tokens[index]?.content ?? "");
  rules.html_inline = rules.html_block;
  rules.blockquote_open = (tokens, index, options, _, renderer) => {
    const title = tokens[index]?.info;
    return renderer.renderToken(tokens, index, options) + (title ? `<p class="alert-title"><b>${title}</b></p>` : "");
  };
  return parser;
}

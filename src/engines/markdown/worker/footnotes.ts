import type { MarkdownIt, StateCore, StateInline, Token } from "markdown-it";
import footnoteSyntax from "markdown-it-footnote";

/** The plugin puts each defined label in `refs`, after a colon. `numbers` holds the cited ones in their order. */
type References = { refs: Record<string, number>; numbers?: Map<string, number> };

/** Numbers a citation. The plugin's own rule searches the rest of the paragraph at each "[^". */
function citation(state: StateInline, silent: boolean): boolean {
  const references = state.env.footnotes as References | undefined;
  if (!references || !state.src.startsWith("[^", state.pos)) return false;
  const [mark, label] = /^\[\^([^\s[\]]+)\]/.exec(state.src.slice(state.pos, state.posMax)) ?? [];
  if (!mark || !label || !(`:${label}` in references.refs)) return false;
  if (!silent) {
    references.numbers ??= new Map();
    const number = references.numbers.get(label) ?? references.numbers.size + 1;
    references.numbers.set(label, number);
    state.push("footnote_ref", "", 0).meta = { number };
  }
  state.pos += mark.length;
  return true;
}

/** Moves the notes to a list at the end. The plugin's own rule copies the whole document once for each note. */
function gatherNotes(state: StateCore): void {
  const references = state.env.footnotes as References | undefined;
  if (!references) return;
  const text: Token[] = [];
  const notes = new Map<unknown, Token[]>();
  const open: Token[][] = [];
  for (const token of state.tokens) {
    if (token.type === "footnote_reference_open") {
      const note: Token[] = [];
      if (!notes.has(token.meta?.label)) notes.set(token.meta?.label, note);
      open.push(note);
    } else if (token.type === "footnote_reference_close") open.pop();
    else (open.at(-1) ?? text).push(token);
  }
  state.tokens = text;
  if (!references.numbers) return;

  const addMarkup = (content: string): void => {
    text.push(Object.assign(new state.Token("html_block", "", 0), { content }));
  };
  addMarkup('<div class="footnotes"><hr><ol>');
  for (const [label, number] of references.numbers) {
    text.push(Object.assign(new state.Token("footnote_open", "li", 1), { meta: { number } }));
    for (const token of notes.get(label) ?? []) text.push(token);
    addMarkup("</li>");
  }
  addMarkup("</ol></div>");
}

export function addFootnotes(parser: MarkdownIt): void {
  // GitHub has no notes of the form ^[text].
  parser.use(footnoteSyntax).disable("footnote_inline");
  parser.inline.ruler.at("footnote_ref", citation);
  parser.core.ruler.at("footnote_tail", gatherNotes);
  // Chromium finds an id at once, but searches the whole page for a name.
  parser.renderer.rules.footnote_open = (tokens, index) => `<li id="note:${tokens[index]?.meta?.number}">`;
  parser.renderer.rules.footnote_ref = (tokens, index) => {
    const number = tokens[index]?.meta?.number;
    // The brackets keep the number apart from the word before it in plain text. No heading's anchor has a colon.
    return `<sup class="note-mark"><a href="#note:${number}">[${number}]</a></sup>`;
  };
}

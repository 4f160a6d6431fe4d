import type { MarkdownIt, StateCore, Token } from "markdown-it";
import footnoteSyntax from "markdown-it-footnote";

/** What the plugin has noted: the labels that the text refers to, in the order of their numbers. */
type References = { list?: { label: string }[] };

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
  if (!references.list) return;

  const addMarkup = (content: string): void => {
    text.push(Object.assign(new state.Token("html_block", "", 0), { content }));
  };
  addMarkup('<div class="footnotes"><hr><ol>');
  for (const [index, { label }] of references.list.entries()) {
    addMarkup(`<li><a name="note:${index + 1}"></a>`);
    for (const token of notes.get(label) ?? []) text.push(token);
    addMarkup("</li>");
  }
  addMarkup("</ol></div>");
}

export function addFootnotes(parser: MarkdownIt): void {
  // GitHub has no notes of the form ^[text].
  parser.use(footnoteSyntax).disable("footnote_inline");
  parser.core.ruler.at("footnote_tail", gatherNotes);
  parser.renderer.rules.footnote_ref = (tokens, index) => {
    const number = Number(tokens[index]?.meta?.id) + 1;
    // The brackets keep the number apart from the word before it in plain text. No heading's anchor has a colon.
    return `<sup class="note-mark"><a href="#note:${number}">[${number}]</a></sup>`;
  };
}

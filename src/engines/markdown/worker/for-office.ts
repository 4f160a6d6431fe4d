import type { MarkdownIt } from "markdown-it";

// LibreOffice follows only simple selectors, and takes a table's borders from its attributes.

/** Margins on a table are ignored, and those of a code block would come between its lines. */
const GAP = '<p style="margin-bottom: 0; font-size: 5pt">&nbsp;</p>';

export function dressForOffice(parser: MarkdownIt): void {
  const { rules } = parser.renderer;
  rules.fence = (tokens, index) => `<pre>${Bun.escapeHTML(tokens[index]?.content.trimEnd() ?? "")}</pre>${GAP}`;
  rules.code_block = rules.fence;
  rules.table_open = () => '<table width="100%" cellpadding="4" cellspacing="0">';
  rules.table_close = () => `</table>${GAP}`;
  rules.td_open = (tokens, index) => {
    const cell = tokens[index];
    const side = /left|center|right/.exec(String(cell?.attrGet("style")))?.[0];
    const shade = cell?.tag === "th" ? ' bgcolor="#f3f4f6"' : "";
    return `<${cell?.tag}${shade}${side ? ` align="${side}"` : ""} style="border: 0.5pt solid #bbbbbb">`;
  };
  rules.th_open = rules.td_open;
  rules.footnote_open = (tokens, index) => `<li><a name="note:${tokens[index]?.meta?.number}"></a>`;
  // Each anchor becomes a bookmark, so only those that a link needs are written.
  rules.heading_open = (tokens, index) => {
    const heading = tokens[index];
    return `<${heading?.tag}>${heading?.meta?.isLinked ? `<a name="${heading.attrGet("id")}"></a>` : ""}`;
  };
}

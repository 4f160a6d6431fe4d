const SANS = "font-family: 'Liberation Sans'";
const MONO = "font-family: 'Liberation Mono'";
const HEADINGS = [22, 17, 14, 12, 11, 11].map(
  (size, index) =>
    `h${index + 1} { ${SANS}; font-size: ${size}pt; font-weight: bold; margin-top: 14pt; margin-bottom: 6pt; page-break-after: avoid }`,
);

/** LibreOffice follows only simple selectors, and takes a table's borders from its attributes. */
const STYLE = `
body, td, th { ${SANS}; font-size: 11pt }
p { ${SANS}; font-size: 11pt; margin-top: 0; margin-bottom: 7pt; line-height: 115% }
td p, th p { ${SANS}; font-size: 10pt; margin-bottom: 0 }
${HEADINGS.join("\n")}
pre { ${MONO}; font-size: 9pt; background: #f3f4f6 }
code { ${MONO} }
blockquote { ${SANS}; color: #555555; margin-left: 0.8cm }`;

const FRONT_MATTER =
  /^(?:---[ \t]*\n(?=(?:#.*\n)*[\w"'-][^\n:]*:)([\s\S]*?)\n(?:---|\.\.\.)|\+\+\+[ \t]*\n([\s\S]*?)\n\+\+\+)[ \t]*(?:\n|$)/;

/** Front matter is not printed, but for its title where the text has no top heading. */
export async function markdownToHtml(source: string): Promise<string> {
  const { Marked, Renderer } = await import("marked");
  const matter = FRONT_MATTER.exec(source);
  const title = /^title\s*[:=][ \t]*(["']?)([^>|\n].*?)\1[ \t]*$/m.exec(matter?.[1] ?? matter?.[2] ?? "")?.[2];
  const marked = new Marked({
    gfm: true,
    renderer: {
      checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
      code: ({ text }) => `<pre>${Bun.escapeHTML(text)}</pre>${GAP}`,
      heading({ tokens, depth, text }) {
        const anchor = text
          .toLowerCase()
          .replace(/[^\p{L}\p{N} _-]/gu, "")
          .replaceAll(" ", "-");
        const linked = source.includes(`#${anchor})`) ? `<a name="${anchor}"></a>` : "";
        return `<h${depth}>${linked}${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      table(token) {
        const table = Renderer.prototype.table.call(this, token);
        const ruled = table.replace("<table>", '<table width="100%" cellpadding="4" cellspacing="0">');
        const border = 'style="border: 0.5pt solid #bbbbbb"';
        return ruled.replace(/<td\b/g, `<td ${border}`).replace(/<th\b/g, `<th bgcolor="#f3f4f6" ${border}`) + GAP;
      },
    },
  });
  const body = marked.parse(source.slice(matter?.[0].length ?? 0), { async: false });
  const heading = title && !body.includes("<h1>") ? `<h1>${Bun.escapeHTML(title)}</h1>` : "";
  return `<style>${STYLE}</style>${heading}${body}`;
}

/** Margins on a table are ignored, and those of a code block would come between its lines. */
const GAP = '<p style="margin-bottom: 0; font-size: 5pt">&nbsp;</p>';

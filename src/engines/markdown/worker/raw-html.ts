/** Tags after which a browser reads no more markup. GitHub shows them as text. */
const RAW_TEXT_TAG =
  /<(?=\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|noscript|script|plaintext|template)(?:[\s/>]|$))/gi;

const PORTABLE_LINK = /^\s*(#|(https?|ftp|mailto|tel):)/i;

/** Keeps a piece of raw HTML from swallowing the text after it. A whole style sheet is kept, and a whole script is not. */
export function containedHtml(html: string): string {
  const whole = /^\s*<(style|script)[\s>][\s\S]*?<\/\1>/i.exec(html);
  const kept = whole?.[1]?.toLowerCase() === "style" ? whole[0] : "";
  return kept + html.slice(whole?.[0].length ?? 0).replace(RAW_TEXT_TAG, "&lt;");
}

/** Removes what would run or lead away from the page, and links to files that a reader of the result does not have. */
export function withoutActiveContent(html: string): string {
  return new HTMLRewriter()
    .on("meta, base, object, embed, frame, frameset, script", {
      element: (element) => void element.removeAndKeepContent(),
    })
    .on("details", { element: (details) => void details.setAttribute("open", "").removeAttribute("name") })
    .on("*", {
      element(element) {
        for (const [name, value] of [...element.attributes]) {
          const isDeadLink = element.tagName === "a" && name.endsWith("href") && !PORTABLE_LINK.test(value);
          if (name.startsWith("on") || isDeadLink) element.removeAttribute(name);
        }
      },
    })
    .transform(html);
}

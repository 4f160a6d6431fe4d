import { decodeHTMLAttribute } from "entities";
import type { Margins } from "../../../catalog/options/page-sizes";
import { MAX_TEMPLATE_LENGTH } from "../../../catalog/options/web";
import { ConvertdError } from "../../../core/errors";
import { readMarkup } from "../../../readers/page";
import type { NamedFile } from "../protocol";
import type { Site } from "./site";

/** Chromium would fill the class `url` with the made-up address of an uploaded page. */
const HIDDEN_ADDRESS = "<style>.url { display: none !important }</style>";
const EXACT_COLOURS = "<style>* { -webkit-print-color-adjust: exact }</style>";

/** In place of an empty template, Chromium would print its own. */
const NOTHING = "<style></style>";

/** Room for a logo in a data: address. */
const MAX_FILE_LENGTH = 20 * MAX_TEMPLATE_LENGTH;

/** Chromium draws a header or footer apart from the page, where nothing can be loaded. It never runs a script. */
function withFilesInline(html: string, site: Site): Promise<string> {
  const load = (reference: string | null): ReturnType<Site["get"]> => site.get(decodeHTMLAttribute(reference ?? ""));
  const rewriter = new HTMLRewriter()
    .on("script, iframe, object, embed", { element: (element) => void element.remove() })
    .on("*", {
      element(element) {
        for (const [name] of [...element.attributes]) if (name.startsWith("on")) element.removeAttribute(name);
      },
    })
    .on('img[src]:not([src^="data:"])', {
      async element(image) {
        const file = await load(image.getAttribute("src"));
        if (file)
          image.setAttribute("src", `data:${file.headers["Content-Type"]};base64,${file.body.toString("base64")}`);
        else image.remove();
      },
    })
    .on("link", {
      async element(link) {
        const isStyle = /stylesheet/i.test(link.getAttribute("rel") ?? "");
        const file = isStyle ? await load(link.getAttribute("href")) : undefined;
        link.replace(`<style>${file?.body.toString().replaceAll("</", "<\\/") ?? ""}</style>`, { html: true });
      },
    });
  return rewriter.transform(new Response(html)).text();
}

/**
 * A header or footer as Chromium needs it. Its own font size is too small to read, so a piece of HTML gets a font and
 * the page's margins. A file is a whole document, which brings its own.
 */
export async function prepareTemplate(
  source: string | NamedFile,
  site: Site,
  { left, right }: Margins,
): Promise<string> {
  const ownStyle = site.isOnWeb ? "" : HIDDEN_ADDRESS;
  if (source === "") return NOTHING;
  if (typeof source === "string") {
    const box = `box-sizing: border-box; width: 100%; padding: 0 ${right}px 0 ${left}px; font: 9pt sans-serif`;
    return `${ownStyle}${EXACT_COLOURS}<div style="${box}">${await withFilesInline(source, site)}</div>`;
  }
  if (Bun.file(source.path).size > MAX_FILE_LENGTH) {
    throw new ConvertdError("limit_exceeded", `A header or footer file may have at most ${MAX_FILE_LENGTH} bytes.`);
  }
  return `${await withFilesInline(await readMarkup(source.path), site)}${ownStyle}${NOTHING}`;
}

import { decodeHTMLAttribute } from "entities";
import type { Margins } from "../../../catalog/options/web";
import type { Site } from "./site";

/** Chromium fills the class `url` with the made-up address. Its own font size for a template is too small to read. */
const BASE_STYLE = "<style>.url { display: none !important } * { -webkit-print-color-adjust: exact }</style>";

/**
 * A header or footer as Chromium needs it. Chromium draws it apart from the page, where nothing can be loaded, so its
 * pictures and style sheets are put into it. It never runs a script.
 */
export async function prepareTemplate(html: string, site: Site, { left, right }: Margins): Promise<string> {
  async function load(reference: string | null): ReturnType<Site["get"]> {
    const url = URL.parse(decodeHTMLAttribute(reference ?? ""), site.pageUrl);
    return url ? site.get(url.href) : undefined;
  }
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
  const content = await rewriter.transform(new Response(html)).text();
  const box = `box-sizing: border-box; width: 100%; padding: 0 ${right}px 0 ${left}px; font: 9pt sans-serif`;
  return `${BASE_STYLE}<div style="${box}">${content}</div>`;
}

import { readFile } from "node:fs/promises";
import { ConvertdError } from "../../../core/errors";
import { withoutLinks } from "../../../readers/html/css";
import { PORTABLE_LINK } from "../../../readers/html/page";
import type { WorkerJob } from "../../../system/own-workers";

type PageSettings = {
  preserveMetadata: boolean;
  title: string;
  fromWorkbook: boolean;
  /** What the page calls each of the inputs that follow it. */
  pictureNames: string[];
};

const MAX_TOTAL_MB = 256;
const SOURCES = ["src", "background", "data", "poster", "srcset", "action", "formaction", "xlink:href"];
const SUBTYPES: Record<string, string> = { jpg: "jpeg", svg: "svg+xml" };

/** A second line of defence, for whatever markup a document got LibreOffice to pass through. */
const HEAD = `<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">`;

function embedded(source: string, pictures: Record<string, string>): string | undefined {
  if (/^data:image\//i.test(source)) return source;
  const name = source.slice(source.lastIndexOf("/") + 1);
  const extension = name.slice(name.lastIndexOf(".") + 1);
  return Object.hasOwn(pictures, name)
    ? `data:image/${SUBTYPES[extension] ?? extension};base64,${pictures[name]}`
    : undefined;
}

/** Makes one file, which loads nothing and runs no script, of LibreOffice's page and the pictures written beside it. */
export async function standaloneHtml(job: WorkerJob, settings: PageSettings): Promise<void> {
  const totalBytes = job.inputs.reduce((sum, path) => sum + Bun.file(path).size, 0);
  if (totalBytes > MAX_TOTAL_MB * 2 ** 20) {
    const message = `As one HTML page with its pictures, the document exceeds ${MAX_TOTAL_MB} MB. Choose another target.`;
    throw new ConvertdError("limit_exceeded", message);
  }
  const html = await Bun.file(job.input).text();
  const pictures: Record<string, string> = {};
  for (const [position, path] of job.inputs.slice(1).entries()) {
    pictures[settings.pictureNames[position] ?? ""] = await readFile(path, "base64");
  }
  let links = 0;
  let remarks = 0;
  let css = "";
  const page = new HTMLRewriter()
    .on("script, iframe, embed, link, base, meta[http-equiv], meta[charset]", {
      element: (element) => void element.remove(),
    })
    .on("object, applet", { element: (element) => void element.removeAndKeepContent() })
    .on("head", { element: (element) => void element.prepend(HEAD, { html: true }) })
    .on("meta", { element: (element) => void (settings.preserveMetadata || element.remove()) })
    .on("title", { element: (element) => void (settings.preserveMetadata || element.setInnerContent(settings.title)) })
    .on("style", {
      text(chunk) {
        css += chunk.text;
        chunk.replace(chunk.lastInTextNode ? withoutLinks(css, () => links++) : "", { html: true });
        if (chunk.lastInTextNode) css = "";
      },
    })
    .on("*", {
      element(element) {
        for (const [name, value] of [...element.attributes]) {
          if (name.startsWith("on") || (name === "href" && !PORTABLE_LINK.test(value))) element.removeAttribute(name);
          else if (name === "style")
            element.setAttribute(
              name,
              withoutLinks(value, () => links++),
            );
          else if (SOURCES.includes(name)) {
            const source = embedded(value, pictures);
            if (source) element.setAttribute(name, source);
            else element.removeAttribute(name);
            if (!source) links++;
          }
        }
      },
    })
    .onDocument({
      comments(comment) {
        // Writer saves a reviewer's comment as an HTML comment, which no browser shows.
        if (!settings.fromWorkbook && comment.text.trim()) remarks++;
        comment.remove();
      },
    })
    .transform(html);
  if (links > 0) job.warn("links_ignored", `Pictures that could not be embedded in the page were left out: ${links}.`);
  if (remarks > 0) job.warn("comments_dropped", `The document's comments are left out: ${remarks}.`);
  await Bun.write(job.output, page);
}

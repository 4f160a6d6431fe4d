import { join } from "node:path";
import { decodeHTMLAttribute, escapeAttribute } from "entities";
import parseValue from "postcss-value-parser";
import { ConvertdError } from "../core/errors";
import { MB } from "../core/units";
import { decodeText } from "./decode-text";
import { parseCss, parseImport } from "./html/css";
import { type MimePart, readMime } from "./mime";

const MAX_MARKUP_MB = 128;
const MAX_DECORATION_MB = 32;
const MAX_IMPORT_DEPTH = 8;
const MAX_FRAME_DEPTH = 3;
const CSS_URL = /url\(\s*(?:"([^"\n]{1,2000})"|'([^'\n]{1,2000})'|([^"'()\s]{1,2000}))\s*\)/gi;
const UNKNOWN_ADDRESS = "file:///page";

/** The file to read, a folder to work in, and where to report what is wrong with it. */
type Reading = { input: string; folder: string; warn(code: "content_missing", message: string): void };

function requireReadableSize(bytes: number): void {
  if (bytes <= MAX_MARKUP_MB * MB) return;
  throw new ConvertdError("limit_exceeded", `HTML, MHTML and XML may have at most ${MAX_MARKUP_MB} MB.`);
}

/** The encoding that HTML or XML names at its start. */
export async function declaredCharset(path: string): Promise<string | undefined> {
  const head = await Bun.file(path).slice(0, 8192).text();
  return /<(?:meta\b[^<>]*charset|\?xml\b[^<>]*encoding)\s*=\s*["']?([\w-]+)/i.exec(head)?.[1];
}

/** The text of an HTML or XML file. `encoding` is the user's choice, and `labelled` is what its container says. */
export async function readMarkup(path: string, encoding?: string, labelled?: string): Promise<string> {
  requireReadableSize(Bun.file(path).size);
  const { chunks } = await decodeText(path, encoding, labelled ?? (await declaredCharset(path)));
  return (await Array.fromAsync(chunks)).join("");
}

/** The encoding in which `readMarkup` reads a page. */
export async function markupEncoding(path: string, encoding?: string): Promise<string> {
  return (await decodeText(path, encoding, await declaredCharset(path))).encoding;
}

function fullAddress(reference: string, base = UNKNOWN_ADDRESS): string {
  const address = reference.trim().replaceAll("\\", "/");
  return (URL.parse(address, base) ?? URL.parse(address, UNKNOWN_ADDRESS))?.href ?? address;
}

/** Returns a function that finds the part to which a reference in `page` points. */
function partFinder(
  parts: MimePart[],
  page: MimePart,
): (reference: string | null, from?: MimePart) => MimePart | undefined {
  const base = fullAddress(page.location ?? UNKNOWN_ADDRESS);
  const byAddress = new Map<string, MimePart>();
  for (const part of parts) {
    if (part.id) byAddress.set(fullAddress(`cid:${part.id}`), part);
    if (part.location) byAddress.set(fullAddress(part.location, base), part);
  }
  return (reference, from) => {
    const fromAddress = from?.location && !from.location.startsWith("cid:") ? fullAddress(from.location, base) : base;
    return reference ? byAddress.get(fullAddress(decodeHTMLAttribute(reference), fromAddress)) : undefined;
  };
}

/** Makes a data: URI of each imported sheet that `read` finds. */
function withImportsInline(css: string, read: (reference: string) => string | undefined): string {
  if (!/@import/i.test(css)) return css;
  const sheet = parseCss(css);
  sheet.walkAtRules(/^import$/i, (rule) => {
    const { reference, conditions } = parseImport(rule.params);
    const imported = read(reference);
    if (imported === undefined) return;
    const address = `data:text/css;charset=utf-8;base64,${Buffer.from(imported).toString("base64")}`;
    rule.params = `"${address}" ${parseValue.stringify(conditions)}`;
  });
  return sheet.toString();
}

const dataAddress = ({ type, bytes }: MimePart): string => `data:${type};base64,${bytes.toString("base64")}`;

/** Makes a data: URI of each font and picture that `find` has. */
function withFilesInline(css: string, find: (reference: string) => MimePart | undefined): string {
  return css.replace(CSS_URL, (whole, ...spellings: (string | undefined)[]) => {
    const part = find(spellings[0] ?? spellings[1] ?? spellings[2] ?? "");
    return part ? `url(${dataAddress(part)})` : whole;
  });
}

/** One MHTML file. `addedBytes` counts what its pages have taken in, because they can use a part any number of times. */
type Archive = {
  parts: MimePart[];
  forBrowser: boolean;
  addedBytes: number;
  markupOf(page: MimePart): Promise<string>;
};

/** Puts the files that a page refers to into the page itself. `outer` are the pages that frame it. */
async function withPartsInline(page: MimePart, archive: Archive, outer: MimePart[] = []): Promise<string> {
  const findPart = partFinder(archive.parts, page);
  function take(reference: string | null, from?: MimePart): MimePart | undefined {
    const part = findPart(reference, from);
    archive.addedBytes += part?.bytes.length ?? 0;
    requireReadableSize(archive.addedBytes);
    return part;
  }
  /** A background can be used very often. Past their share they stay links, which the browser names as left out. */
  function takeDecoration(reference: string | null, from?: MimePart): MimePart | undefined {
    const bytes = findPart(reference, from)?.bytes.length ?? 0;
    return archive.addedBytes + bytes > MAX_DECORATION_MB * MB ? undefined : take(reference, from);
  }
  function withFiles(css: string, sheet?: MimePart): string {
    return archive.forBrowser ? withFilesInline(css, (reference) => takeDecoration(reference, sheet)) : css;
  }
  /** `importers` are the sheets that lead to this one, innermost first. */
  function sheetAt(reference: string | null, importers: MimePart[]): string | undefined {
    const part = take(reference, importers[0]);
    if (!part || importers.includes(part) || importers.length > MAX_IMPORT_DEPTH) return undefined;
    const css = withImportsInline(part.bytes.toString(), (imported) => sheetAt(imported, [part, ...importers]));
    return withFiles(css, part);
  }
  let ownCss = "";
  const rewriter = new HTMLRewriter()
    .on("style", {
      text(chunk) {
        ownCss += chunk.text;
        const css = chunk.lastInTextNode ? withImportsInline(ownCss, (imported) => sheetAt(imported, [])) : "";
        chunk.replace(withFiles(css), { html: true });
        if (chunk.lastInTextNode) ownCss = "";
      },
    })
    .on("img[src]", {
      element(image) {
        const part = take(image.getAttribute("src"));
        if (part) image.setAttribute("src", dataAddress(part)).removeAttribute("srcset");
      },
    })
    .on('link[rel~="stylesheet" i]:not([rel~="alternate" i])', {
      element(link) {
        const css = sheetAt(link.getAttribute("href"), [])?.replaceAll("</", "<\\/");
        const media = (link.getAttribute("media") ?? "all").replaceAll('"', "");
        if (css !== undefined) link.replace(`<style media="${media}">${css}</style>`, { html: true });
      },
    });
  if (!archive.forBrowser) return rewriter.transform(await archive.markupOf(page));

  rewriter
    .on('[style*="url(" i]', {
      element(element) {
        const css = decodeHTMLAttribute(element.getAttribute("style") ?? "");
        element.setAttribute("style", escapeAttribute(withFiles(css)));
      },
    })
    .on("[background]", {
      element(element) {
        const part = takeDecoration(element.getAttribute("background"));
        if (part) element.setAttribute("background", dataAddress(part));
      },
    })
    .on("picture > source[srcset]", {
      element(source) {
        // The file holds only the picture that was shown.
        const addresses = (source.getAttribute("srcset") ?? "").split(/,?\s+/);
        const part = take(addresses.find((address) => findPart(address)) ?? null);
        if (part) source.setAttribute("srcset", dataAddress(part));
        else source.remove();
      },
    })
    .on("template[shadowmode]", {
      // Chromium saves a shadow tree under a name that it reads only in MHTML.
      element: (template) => void template.setAttribute("shadowrootmode", "open"),
    })
    .on("iframe[src]", {
      async element(frame) {
        const part = take(frame.getAttribute("src"));
        const pages = [page, ...outer];
        if (part?.type !== "text/html" || pages.includes(part) || pages.length > MAX_FRAME_DEPTH) return;
        frame.setAttribute("srcdoc", escapeAttribute(await withPartsInline(part, archive, pages)));
      },
    });
  return rewriter.transform(new Response(await archive.markupOf(page))).text();
}

/** An MHTML file as one HTML page that holds its pictures and style sheets. */
export async function readMhtml(
  { input, folder, warn }: Reading,
  encoding?: string,
  forBrowser = false,
): Promise<string> {
  requireReadableSize(Bun.file(input).size);
  const { parts, startId, isCutOff } = await readMime(Buffer.from(await Bun.file(input).arrayBuffer()));
  const pages = parts.filter(({ type }) => type === "text/html" || type === "application/xhtml+xml");
  const first = pages.find(({ id }) => id !== undefined && id === startId) ?? pages[0];
  if (!first) throw new ConvertdError("corrupt_input", "This MHTML file holds no web page.");
  if (isCutOff) warn("content_missing", "This MHTML file lacks its closing line, so its end may be missing.");

  async function markupOf(page: MimePart): Promise<string> {
    const path = join(folder, "part.html");
    await Bun.write(path, page.bytes);
    // Office labels every part as ASCII, and names the true encoding inside it.
    const labelled = /ascii/i.test(page.charset ?? "") ? undefined : page.charset;
    return readMarkup(path, encoding, labelled);
  }
  const archive: Archive = { parts, forBrowser, addedBytes: 0, markupOf };

  let html = await withPartsInline(first, archive);
  const framed = pages.filter((page) => page !== first && !page.location?.endsWith("tabstrip.htm"));
  if (framed.length === 0 || !/<frameset\b/i.test(html)) return html;
  // A page of frames shows nothing itself. Excel saves each sheet as a frame, and their tabs as one more.
  html = "";
  for (const page of framed) {
    html += await withPartsInline(page, archive);
    requireReadableSize(html.length);
  }
  return html;
}

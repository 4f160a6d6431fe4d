import { join, posix } from "node:path";
import render from "dom-serializer";
import { type Document, Element, isTag } from "domhandler";
import { findAll, findOne, prependChild, removeElement, replaceElement, textContent } from "domutils";
import { escapeAttribute, escapeText } from "entities";
import { hasCode } from "../../../../core/errors";
import type { Facts } from "../../../../core/facts";
import { parseHtml } from "../../../../readers/html/parse";
import { showsText } from "../../../../readers/html/shown";
import { readMarkup } from "../../../../readers/page";
import type { WorkerJob } from "../../../../system/own-workers";
import { type Book, dataAddress, openBook, resolve } from "./book";
import { BODY_CLASS, confinedSheet, withFilesInline } from "./styles";

// LibreOffice cannot open an EPUB, so its chapters are joined into one page that holds its pictures and styles.

/** `ids` gives each of the chapter's ids the one that it has in the joined page. */
type Chapter = { path: string; tree: Document; anchor: string; ids: Map<string, string> };

type Assembly = {
  book: Book;
  chapters: Map<string, Chapter>;
  /** The classes of the style sheets so far, by what tells one sheet from another. */
  scopes: Map<string, string>;
  sheets: string[];
  missingPictures: number;
  recordings: number;
};

const BOOK_STYLE = `@page { margin: 20mm }
img, svg { max-width: 100%; max-height: 95vh; object-fit: contain }
pre { white-space: pre-wrap }`;
const CENTRED = "display: block; margin: 0 auto";
const NEW_PAGE = "page-break-before: always; margin: 0";
const SELF_CLOSED = /<([a-z][\w:-]*)(\s[^<>]*)?\/>/gi;
const VOID_ELEMENTS = /^(area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr)$/i;

const all = (within: Document | Element, names: RegExp): Element[] =>
  findAll(({ name }) => names.test(name), within.children);

/** A chapter is XHTML, in which any element may close itself. Many are not well-formed, so it is read as HTML. */
function asHtml(xhtml: string): string {
  return xhtml
    .replace(SELF_CLOSED, (whole, name, attributes = "") =>
      VOID_ELEMENTS.test(name) ? whole : `<${name}${attributes}></${name}>`,
    )
    .replace(/<!DOCTYPE[^[>]*\[[^\]]*\]\s*>/i, "")
    .replace(/<!\[CDATA\[(.*?)\]\]>/gs, (_, text) => (/[{}]/.test(text) ? text : escapeText(text)));
}

async function readChapter(job: WorkerJob, book: Book, path: string, encoding?: string): Promise<Document> {
  const type = book.typeOf(path);
  if (type.startsWith("image/") && !type.includes("svg")) {
    return parseHtml(`<img src="${encodeURIComponent(posix.basename(path))}">`);
  }
  const copy = join(job.folder, "chapter.html");
  await Bun.write(copy, (await book.read(path)) ?? "");
  return parseHtml(asHtml(await readMarkup(copy, encoding)));
}

/** An id keeps its name, by which styles know it, unless an earlier chapter has taken that. */
function claimIds(tree: Document, anchor: string, taken: Set<string>): Map<string, string> {
  const ids = new Map<string, string>();
  for (const { name, attribs } of all(tree, /^/)) {
    for (const key of name === "a" ? ["id", "name"] : ["id"]) {
      const id = attribs[key];
      if (!id) continue;
      attribs[key] = ids.get(id) ?? (taken.has(id) ? `${anchor}-${id}` : id);
      ids.set(id, attribs[key]);
    }
  }
  for (const id of ids.values()) taken.add(id);
  return ids;
}

/** Moves the chapter's style sheets to the assembly, and returns the classes that give it their rules. */
async function takeStyles(assembly: Assembly, { path, tree }: Chapter): Promise<string[]> {
  const { book, scopes, sheets } = assembly;
  const classes: string[] = [];
  for (const element of all(tree, /^(style|link)$/)) {
    removeElement(element);
    const { rel = "", href = "", media = "all" } = element.attribs;
    const isLink = element.name === "link";
    const from = isLink ? resolve(href, path)?.path : path;
    if (!from || (isLink && rel.trim().toLowerCase() !== "stylesheet")) continue;
    const key = isLink ? from : `${posix.dirname(path)}\n${textContent(element)}`;
    const scope = scopes.get(key) ?? `epub-style-${scopes.size + 1}`;
    classes.push(scope);
    if (scopes.has(key)) continue;
    scopes.set(key, scope);
    const css = isLink ? ((await book.read(from))?.toString() ?? "") : textContent(element);
    // What a book says for a screen is all that it says.
    const shownOn = escapeAttribute(media.replace(/\bscreen\b/i, "all"));
    sheets.push(`<style media="${shownOn}">${await confinedSheet(book, css, from, scope)}</style>`);
  }
  return classes;
}

/** Covers are mostly a picture in an SVG frame that only scales it. */
function unframePictures(body: Element): void {
  for (const frame of all(body, /^svg$/)) {
    const [image, ...others] = all(frame, /^(?!(title|desc)$)/);
    if (image?.name !== "image" || others.length > 0) continue;
    replaceElement(frame, new Element("img", { src: image.attribs.href ?? "", alt: "", style: CENTRED }));
  }
}

async function embedPictures(assembly: Assembly, path: string, body: Element): Promise<void> {
  unframePictures(body);
  for (const picture of all(body, /^(img|image)$/)) {
    const { attribs } = picture;
    const key = picture.name === "img" ? "src" : "href";
    const reference = attribs[key] ?? "";
    delete attribs.srcset;
    // The next stage tells of a picture on the web, which it does not fetch.
    if (!resolve(reference, path)) continue;
    const address = reference === "" ? undefined : await dataAddress(assembly.book, reference, path);
    if (address) attribs[key] = address;
    else {
      assembly.missingPictures++;
      removeElement(picture);
    }
  }
  for (const { attribs } of [body, ...all(body, /^/)]) {
    if (attribs.style) attribs.style = await withFilesInline(assembly.book, attribs.style, path);
  }
}

function relink({ chapters }: Assembly, path: string, body: Element): void {
  for (const { attribs } of all(body, /^a$/)) {
    const target = attribs.href === undefined ? undefined : resolve(attribs.href, path);
    if (!target) continue;
    const chapter = chapters.get(target.path);
    if (chapter) attribs.href = `#${chapter.ids.get(target.fragment) ?? chapter.anchor}`;
    else delete attribs.href;
  }
}

/** The chapter starts a page already, so a break before its first heading would leave that page blank. */
function dropOpeningBreak(element: Element): void {
  element.attribs.style = `${element.attribs.style ?? ""}; page-break-before: auto`;
  for (const child of element.children) {
    if (isTag(child)) dropOpeningBreak(child);
    if (textContent(child).trim() !== "" || (isTag(child) && child.name === "img")) return;
  }
}

/** The chapter as two nested blocks, which stand for its root and its body. */
async function writeChapter(assembly: Assembly, chapter: Chapter, isFirst: boolean): Promise<string> {
  const { path, tree, anchor } = chapter;
  const scopes = await takeStyles(assembly, chapter);
  const root = findOne(({ name }) => name === "html", tree.children)?.attribs ?? {};
  const body = findOne(({ name }) => name === "body", tree.children) ?? new Element("body", {});
  assembly.recordings += all(body, /^(audio|video)$/).length;
  for (const element of all(body, /^(script|audio|video|source|base)$/)) removeElement(element);
  await embedPictures(assembly, path, body);
  relink(assembly, path, body);

  body.name = "div";
  body.attribs.class = `${BODY_CLASS} ${body.attribs.class ?? ""}`.trim();
  dropOpeningBreak(body);
  const language = root.lang ?? root["xml:lang"];
  const wrapper = new Element("div", {
    class: [...scopes, root.class ?? ""].join(" ").trim(),
    ...(language && { lang: language }),
    ...(root.dir && { dir: root.dir }),
  });
  prependChild(wrapper, body);
  // LibreOffice starts a new page only at a paragraph that is not empty.
  const start = isFirst ? `<a id="${anchor}"></a>` : `<p style="${NEW_PAGE}"><a id="${anchor}"></a><br></p>`;
  return start + render(wrapper, { encodeEntities: "utf8" });
}

function warnOfLosses(job: WorkerJob, { book, chapters, missingPictures, recordings }: Assembly): void {
  const missing = book.spine.length - chapters.size;
  if (missing > 0) job.warn("content_missing", `Chapters that the book lists but does not hold: ${missing}.`);
  if (missingPictures > 0)
    job.warn("images_dropped", `Pictures that the book names but does not hold: ${missingPictures}.`);
  if (recordings > 0) job.warn("features_dropped", `The book's sound and video are left out: ${recordings}.`);
  if (book.hasFixedLayout) job.warn("layout_approximate", "The book has pages of a fixed size, which was not kept.");
}

export async function unpackEpub(
  job: WorkerJob,
  { encoding, mostChapters }: { encoding?: string; mostChapters?: number },
): Promise<void> {
  const book = await openBook(job.input);
  const chapters = new Map<string, Chapter>();
  const takenIds = new Set<string>();
  for (const path of book.spine.filter(book.has).slice(0, mostChapters)) {
    const tree = await readChapter(job, book, path, encoding);
    const anchor = `epub-chapter-${chapters.size + 1}`;
    chapters.set(path, { path, tree, anchor, ids: claimIds(tree, anchor, takenIds) });
  }

  const assembly: Assembly = { book, chapters, scopes: new Map(), sheets: [], missingPictures: 0, recordings: 0 };
  const written: string[] = [];
  for (const chapter of chapters.values()) written.push(await writeChapter(assembly, chapter, written.length === 0));
  warnOfLosses(job, assembly);

  const head = `<meta charset="utf-8"><title>${escapeText(book.title)}</title><style>${BOOK_STYLE}</style>`;
  const start = `<!DOCTYPE html><html lang="${escapeAttribute(book.language)}"><head>${head}${assembly.sheets.join("")}</head>`;
  // The byte order mark outranks the request's encoding in the next stage.
  await Bun.write(job.output, `\ufeff${start}<body>${written.join("")}</body></html>`);
}

export async function readEpubFacts(job: WorkerJob): Promise<Facts> {
  try {
    const book = await openBook(job.input);
    for (const path of book.spine.filter(book.has)) {
      if (showsText(render(await readChapter(job, book, path)))) return { has_text: true, encrypted: false };
    }
    return { has_text: false, encrypted: false };
  } catch (error) {
    if (hasCode(error, "unsupported_input")) return { encrypted: true };
    throw error;
  }
}

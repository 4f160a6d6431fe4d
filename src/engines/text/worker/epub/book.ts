import { createHash } from "node:crypto";
import type { Document, Element } from "domhandler";
import { findAll, textContent } from "domutils";
import { parseDocument } from "htmlparser2";
import { ConvertdError } from "../../../../core/errors";
import { MB } from "../../../../core/units";
import { readZipEntry, type ZipEntry, zipFileEntries } from "../../../../readers/zip";

// Reads what an EPUB says of itself: its files, their order, and whether they are locked.

const MAX_BOOK_MB = 96;

/** An address within the book. Other addresses have another start, and name none of its files. */
const ROOT = "https://book.invalid/";

export type Book = {
  title: string;
  language: string;
  /** Whether each chapter is one page, drawn at a fixed size. */
  hasFixedLayout: boolean;
  /** The paths of the chapters in reading order, including any that the zip lacks. */
  spine: string[];
  has(path: string): boolean;
  typeOf(path: string): string;
  read(path: string): Promise<Buffer | undefined>;
};

/** The path and the fragment that a reference in the file at `from` names. Undefined if it leads out of the book. */
export function resolve(reference: string, from: string): { path: string; fragment: string } | undefined {
  const url = URL.parse(reference.trim(), ROOT + from.split("/").map(encodeURIComponent).join("/"));
  if (!url?.href.startsWith(ROOT)) return undefined;
  return { path: unescaped(url.pathname.slice(1)).normalize(), fragment: unescaped(url.hash.slice(1)) };
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The elements with this name, under any prefix. */
function named(name: string, within: Document | Element): Element[] {
  return findAll((element) => element.name.replace(/^.*:/, "") === name, within.children);
}

const tooLarge = (): ConvertdError =>
  new ConvertdError("limit_exceeded", `A book's text, pictures and fonts may have at most ${MAX_BOOK_MB} MB.`);

type Scrambling = { length: number; keyOf(identifier: string): Buffer };

/** The two ways to scramble the start of a font. They are no DRM: the key is the book's own identifier. */
const FONT_SCRAMBLING = new Map<string, Scrambling>([
  [
    "http://www.idpf.org/2008/embedding",
    { length: 1040, keyOf: (identifier) => createHash("sha1").update(identifier.replace(/\s/g, "")).digest() },
  ],
  [
    "http://ns.adobe.com/pdf/enc#RC",
    { length: 1024, keyOf: (identifier) => Buffer.from(identifier.replace(/^urn:uuid:|-/g, ""), "hex") },
  ],
]);

function unscramble(font: Buffer, { length, keyOf }: Scrambling, identifier: string): void {
  const key = keyOf(identifier);
  for (const [at, byte] of font.subarray(0, length).entries()) font[at] = byte ^ (key[at % key.length] ?? 0);
}

/** The scrambled fonts, by their paths. Throws if any file is encrypted in earnest. */
function scrambledFonts(encryption: Document, has: Book["has"]): Map<string, Scrambling> {
  const fonts = new Map<string, Scrambling>();
  for (const data of named("EncryptedData", encryption)) {
    const path = resolve(named("CipherReference", data)[0]?.attribs.URI ?? "", "")?.path ?? "";
    const scrambling = FONT_SCRAMBLING.get(named("EncryptionMethod", data)[0]?.attribs.Algorithm ?? "");
    if (scrambling) fonts.set(path, scrambling);
    else if (has(path)) throw protectedBook();
  }
  return fonts;
}

const protectedBook = (): ConvertdError =>
  new ConvertdError(
    "unsupported_input",
    "This book is protected by DRM, and opens only in its seller's reader. Ask the seller for a copy without DRM.",
  );

export async function openBook(input: string): Promise<Book> {
  // Books that were made on Windows or macOS often name a file in another case than the zip does.
  const entries = new Map<string, ZipEntry>();
  for await (const entry of zipFileEntries(input)) {
    const name = entry.name.normalize();
    entries.set(name, entry);
    if (!entries.has(name.toLowerCase())) entries.set(name.toLowerCase(), entry);
  }
  const entryAt = (path: string): ZipEntry | undefined => entries.get(path) ?? entries.get(path.toLowerCase());
  const has = (path: string): boolean => entryAt(path) !== undefined;

  let bytesRead = 0;
  async function readAsStored(path: string): Promise<Buffer | undefined> {
    const entry = entryAt(path);
    if (!entry) return undefined;
    if (entry.encrypted) throw protectedBook();
    bytesRead += entry.size;
    if (bytesRead > MAX_BOOK_MB * MB) throw tooLarge();
    return readZipEntry(entry);
  }
  const readXml = async (path: string): Promise<Document> =>
    parseDocument((await readAsStored(path))?.toString() ?? "", { xmlMode: true });

  const fonts = scrambledFonts(await readXml("META-INF/encryption.xml"), has);
  const [rootFile] = named("rootfile", await readXml("META-INF/container.xml"));
  const stated = resolve(rootFile?.attribs["full-path"] ?? "", "")?.path;
  const packagePath = stated && has(stated) ? stated : (entries.keys().find((name) => name.endsWith(".opf")) ?? "");
  const opf = await readXml(packagePath);

  const items = named("item", opf).map(({ attribs }) => ({
    id: attribs.id,
    path: resolve(attribs.href ?? "", packagePath)?.path ?? "",
    type: attribs["media-type"] ?? "",
  }));
  const pathsById = new Map(items.map(({ id, path }) => [id, path]));
  const types = new Map(items.map(({ path, type }) => [path, type]));
  const spine = [...new Set(named("itemref", opf).map(({ attribs }) => pathsById.get(attribs.idref) ?? ""))];
  if (!spine.some(has)) throw new ConvertdError("corrupt_input", "This epub is damaged: its chapters cannot be found.");

  const textOf = (element: Element | undefined): string => (element ? textContent(element).trim() : "");
  const uniqueId = named("package", opf)[0]?.attribs["unique-identifier"];
  const identifier = textOf(named("identifier", opf).find(({ attribs }) => attribs.id === uniqueId));
  const layout = named("meta", opf).find(({ attribs }) => attribs.property === "rendition:layout");
  return {
    title: textOf(named("title", opf)[0]),
    language: textOf(named("language", opf)[0]),
    hasFixedLayout: textOf(layout) === "pre-paginated",
    spine,
    has,
    typeOf: (path) => types.get(path) || Bun.file(path).type,
    async read(path) {
      const bytes = await readAsStored(path);
      const scrambling = fonts.get(path);
      if (bytes && scrambling) unscramble(bytes, scrambling, identifier);
      return bytes;
    },
  };
}

/** A file of the book as a data: URI, or undefined if the reference names none. */
export async function dataAddress(book: Book, reference: string, from: string): Promise<string | undefined> {
  const path = resolve(reference, from)?.path;
  const bytes = path ? await book.read(path) : undefined;
  if (!path || !bytes) return undefined;
  const [type = "application/octet-stream"] = /^[\w.+-]+\/[\w.+-]+/.exec(book.typeOf(path)) ?? [];
  return `data:${type};base64,${bytes.toString("base64")}`;
}

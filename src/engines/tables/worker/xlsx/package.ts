import { posix } from "node:path";
import { crc32 } from "node:zlib";
import { SaxesParser } from "saxes";
import { ConvertdError } from "../../../../core/errors";
import { type Element, findAll, type Relation } from "../../../../readers/words/parts";
import type { XmlHandlers } from "../../../../readers/xml";
import { type ZipEntry, zipFileEntries } from "../../../../readers/zip";

/** The workbook holds something that only LibreOffice can read, calculate or judge. */
export class NeedsOffice extends Error {}

export function leaveToOffice(what: string): never {
  throw new NeedsOffice(what);
}

/** A fault of the zip, such as that of a locked file, is also for LibreOffice to judge. */
function rethrow(error: unknown): never {
  if (error instanceof ConvertdError) leaveToOffice("an unreadable zip");
  throw error;
}

const LARGEST_TREE_BYTES = 8 * 2 ** 20;
/** The parser holds the text between two tags, and the elements that are open. */
const LONGEST_WITHOUT_TAG = 2 ** 20;
const MOST_DEPTH = 100;

/** Takes a part's text piece by piece. */
export type Feed = (piece: string, isLast: boolean) => void;

/** The parts of an xlsx. Unlike `xmlReader`, it forgives no fault in their XML. */
export class Package {
  private constructor(private readonly entries: ReadonlyMap<string, ZipEntry>) {}

  static async open(path: string): Promise<Package> {
    const listed = await Array.fromAsync(zipFileEntries(path)).catch(rethrow);
    const entries = new Map(listed.map((entry) => [entry.name, entry]));
    if (entries.size < listed.length) leaveToOffice("two parts of one name");
    return new Package(entries);
  }

  entry(name: string): ZipEntry {
    return this.entries.get(name) ?? leaveToOffice("a missing part");
  }

  /** Streams a part. With `through`, the caller decides what of it the parser gets. */
  async read(name: string, handlers: XmlHandlers, through?: (parse: (xml: string) => void) => Feed): Promise<void> {
    const entry = this.entry(name);
    const parser = new SaxesParser<{ xmlns: false; position: false }>({ xmlns: false, position: false });
    let depth = 0;
    let withoutTag = 0;
    parser.on("error", () => leaveToOffice("broken XML"));
    parser.on("xmldecl", ({ encoding = "utf-8" }) => /^utf-8$/i.test(encoding) || leaveToOffice("another encoding"));
    parser.on("cdata", handlers.text);
    parser.on("text", handlers.text);
    parser.on("opentag", (element) => {
      withoutTag = 0;
      if (++depth > MOST_DEPTH) leaveToOffice("deep nesting");
      handlers.open(element);
    });
    parser.on("closetag", (element) => {
      depth--;
      handlers.close(element);
    });

    function parse(xml: string): void {
      withoutTag += xml.length;
      if (withoutTag > LONGEST_WITHOUT_TAG) leaveToOffice("very long text");
      parser.write(xml);
    }
    const feed = through?.(parse) ?? parse;
    const decoder = new TextDecoder("utf-8", { fatal: true });
    function decode(piece: Buffer): string {
      try {
        return decoder.decode(piece, { stream: true });
      } catch {
        return leaveToOffice("another encoding");
      }
    }
    let checksum = 0;
    try {
      for await (const piece of entry.content()) {
        checksum = crc32(piece, checksum);
        feed(decode(piece), false);
      }
    } catch (error) {
      rethrow(error);
    }
    feed("", true);
    parser.close();
    if (checksum !== entry.crc32) leaveToOffice("a wrong checksum");
  }

  /** The root element of a small part. */
  async tree(name: string, rootName: string): Promise<Element> {
    if (this.entry(name).size > LARGEST_TREE_BYTES) leaveToOffice("a very large part");
    const top: Element = { name: "", attributes: {}, children: [] };
    const open = [top];
    await this.read(name, {
      open({ name, attributes }) {
        const element = { name, attributes, children: [] };
        open.at(-1)?.children.push(element);
        open.push(element);
      },
      close: () => void open.pop(),
      text: (text) => void open.at(-1)?.children.push(text),
    });
    return findAll(top, rootName)[0] ?? leaveToOffice("names with a prefix");
  }

  /** What a part refers to, by id. The package itself has the name "". */
  async relations(name: string): Promise<Map<string, Relation>> {
    const folder = posix.dirname(name);
    const listing = await this.tree(posix.join(folder, "_rels", `${posix.basename(name)}.rels`), "Relationships");
    return new Map(
      findAll(listing, "Relationship").map(({ attributes: { Id = "", Type = "", Target = "" } }) => [
        Id,
        { type: posix.basename(Type), part: posix.resolve("/", folder, Target).slice(1) },
      ]),
    );
  }
}

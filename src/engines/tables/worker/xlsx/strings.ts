import { leaveToOffice, type Package } from "./package";

const MAY_BE_CHANGED = /[\p{Cc}\u2028\u2029]|_x/u;
/** Any escape but that of the underscore, which is how a text holds `_x0041_` itself. */
const OTHER_ESCAPE = /_x(?!005F_)[\dA-F]{1,4}_/i;
const TEXTS_PER_PAGE = 1024;
const LONGEST_TEXT = 65_535;
const LARGEST_LIST_BYTES = 256 * 2 ** 20;

/** Collects the text of an `si` or `is` element from the elements within it. */
export class StringItem {
  private collected = "";
  private isInText = false;
  private isInPhoneticGuide = false;
  private isRich = false;

  open(name: string): void {
    if (name === "t") this.isInText = !this.isInPhoneticGuide;
    else if (name === "rPh") this.isInPhoneticGuide = true;
    else if (name === "r") this.isRich = true;
  }

  close(name: string): void {
    if (name === "t") this.isInText = false;
    else if (name === "rPh") this.isInPhoneticGuide = false;
  }

  text(text: string): void {
    if (this.isInText) this.collected += text;
    if (this.collected.length > LONGEST_TEXT) leaveToOffice("very long text");
  }

  /** Gives the text, and starts on the next item. */
  take(): string {
    const { collected, isRich } = this;
    this.collected = "";
    this.isRich = false;
    if (!MAY_BE_CHANGED.test(collected)) return collected;
    const text = collected.replace(/(?:\r|(?<!_x005F)_x000D_)\n/g, "\n");
    const keepsTabs = !isRich && !text.includes("\n");
    const rest = text.replaceAll("_x005F_", " ").replaceAll(keepsTabs ? "\t" : "\n", "");
    if (/[\p{Cc}\u2028\u2029]|_x005f_/u.test(rest) || OTHER_ESCAPE.test(rest)) leaveToOffice("control characters");
    return text.replaceAll("_x005F_", "_");
  }
}

export type SharedStrings = (index: number) => string | undefined;

/** Texts that follow each other in UTF-8, and where each of them ends. */
type Page = { bytes: Buffer; ends: Uint32Array };

function pageOf(texts: readonly string[]): Page {
  let end = 0;
  const ends = Uint32Array.from(texts, (text) => {
    end += Buffer.byteLength(text);
    return end;
  });
  return { bytes: Buffer.from(texts.join("")), ends };
}

/** The texts are kept in pages, because millions of strings would take several times the memory. */
export async function readSharedStrings(xlsx: Package, part: string | undefined): Promise<SharedStrings> {
  if (part === undefined) return () => undefined;
  if (xlsx.entry(part).size > LARGEST_LIST_BYTES) leaveToOffice("very many texts");
  const pages: Page[] = [];
  const texts: string[] = [];
  const item = new StringItem();
  await xlsx.read(part, {
    open: ({ name }) => item.open(name),
    text: (text) => item.text(text),
    close({ name }) {
      if (name !== "si") item.close(name);
      else if (texts.push(item.take()) === TEXTS_PER_PAGE) pages.push(pageOf(texts.splice(0)));
    },
  });
  pages.push(pageOf(texts));
  return (index) => {
    const page = pages[Math.floor(index / TEXTS_PER_PAGE)];
    const at = index % TEXTS_PER_PAGE;
    if (!page || at >= page.ends.length) return undefined;
    return page.bytes.toString("utf8", at === 0 ? 0 : page.ends[at - 1], page.ends[at]);
  };
}

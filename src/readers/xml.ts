import { SaxesParser } from "saxes";

// Names keep their prefixes. No DTD is read, so no entity is ever expanded or fetched.

export type XmlElement = { name: string; attributes: Record<string, string> };

export type XmlHandlers = {
  open(element: XmlElement): void;
  close(element: XmlElement): void;
  text(text: string): void;
};

/** Takes a document piece by piece. Both functions throw at a fault in its structure. */
export type XmlReader = { write(piece: string): void; end(): void };

/** Faults that leave every element in its place. Office programs write some of them. */
const HARMLESS_FAULT =
  /disallowed character\.|malformed character entity|undefined entity|duplicate attribute|outside of root|only one root|XML declaration|(version number|encoding value|standalone value) must match|malformed comment|"\]\]>" is disallowed|no whitespace between/;

export class BrokenXmlError extends Error {}

export function xmlReader(handlers?: XmlHandlers): XmlReader {
  const parser = new SaxesParser<{ xmlns: false; position: false }>({ xmlns: false, position: false });
  parser.on("error", ({ message }) => {
    if (!HARMLESS_FAULT.test(message)) throw new BrokenXmlError(message);
  });
  if (handlers) {
    parser.on("opentag", handlers.open);
    parser.on("closetag", handlers.close);
    parser.on("text", handlers.text);
  }
  return { write: (piece) => void parser.write(piece), end: () => void parser.close() };
}

function encodingOf(start: Uint8Array): string {
  if (start[0] === 0xff) return "utf-16le";
  return start[0] === 0xfe ? "utf-16be" : "utf-8";
}

/** Whether every element is closed in order, with no stray `<` or `&` between them. */
export async function isWholeXml(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<boolean> {
  const reader = xmlReader();
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of chunks) {
      decoder ??= new TextDecoder(encodingOf(chunk) as Bun.Encoding);
      reader.write(decoder.decode(chunk, { stream: true }));
    }
    reader.end();
    return true;
  } catch (error) {
    if (error instanceof BrokenXmlError) return false;
    throw error;
  }
}

/** Each function gets a value as it is written, escapes and all, and returns what to write instead, if anything. */
export type XmlEdits = {
  attribute?(elementName: string, name: string, written: string): string | undefined;
  /** Called for each element that holds only text. */
  text?(element: XmlElement, written: string): string | undefined;
};

/** Replaces values and leaves every other character as it was. It reads on past any fault. */
export function editXml(xml: string, edits: XmlEdits): string {
  const parser = new SaxesParser<{ xmlns: false }>({ xmlns: false });
  const pieces: string[] = [];
  let copiedTo = 0;
  let elementName = "";
  let textStart: number | undefined;

  function replace(start: number, end: number, replacement: string | undefined): void {
    if (replacement === undefined || start < copiedTo || end < start) return;
    pieces.push(xml.slice(copiedTo, start), replacement);
    copiedTo = end;
  }

  parser.on("error", () => undefined);
  parser.on("opentagstart", ({ name }) => {
    elementName = name;
  });
  parser.on("attribute", ({ name }) => {
    const end = parser.position - 1;
    const quote = xml.charAt(end);
    if (quote !== '"' && quote !== "'") return;
    const start = xml.lastIndexOf(quote, end - 1) + 1;
    replace(start, end, edits.attribute?.(elementName, name, xml.slice(start, end)));
  });
  parser.on("opentag", ({ isSelfClosing }) => {
    textStart = isSelfClosing ? undefined : parser.position;
  });
  parser.on("closetag", (element) => {
    if (textStart !== undefined) {
      const end = xml.lastIndexOf("<", parser.position - 1);
      replace(textStart, end, edits.text?.(element, xml.slice(textStart, end)));
    }
    textStart = undefined;
  });
  parser.write(xml).close();
  return pieces.join("") + xml.slice(copiedTo);
}

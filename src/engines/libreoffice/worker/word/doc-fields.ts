import { needsStoredResult } from "./stored-results";

// A doc file lists its fields in tables, with a number for the kind of each. LibreOffice goes by that number.

const KINDS: Record<number, string> = {
  7: "IF",
  14: "INFO",
  15: "TITLE",
  16: "SUBJECT",
  18: "KEYWORDS",
  19: "COMMENTS",
  22: "SAVEDATE",
  23: "PRINTDATE",
  24: "REVNUM",
  25: "EDITTIME",
  27: "NUMWORDS",
  28: "NUMCHARS",
  30: "TEMPLATE",
  34: "=",
  44: "MERGEREC",
  59: "MERGEFIELD",
  64: "DOCVARIABLE",
  85: "DOCPROPERTY",
};
const REFERENCE_KINDS: Record<number, string> = { 3: "REF", 37: "PAGEREF", 72: "NOTEREF" };

/** LibreOffice has no reader for a QUOTE field, and shows its stored result. */
const QUOTE = 35;

const FIELD_BEGIN = 0x13;
const FIRST_WORD_97_VERSION = 0xc1;
const ENCRYPTED = 0x100;
const USES_SECOND_TABLE_STREAM = 0x200;

/** Where the file's header locates the field tables of the body, headers, footnotes, endnotes and text boxes. */
const FIELD_TABLES = [0x11a, 0x122, 0x12a, 0x21a, 0x262, 0x272];
const HEADER_BYTES = 0x27a;

/** The kinds of reference of which at least one names a bookmark that is gone. */
function brokenReferences(text: Buffer, tables: Buffer): Set<string> {
  // Text is stored with one or two bytes a character, and bookmark names with two.
  const narrowed = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\0", "").toUpperCase();
  const names = narrowed(tables);
  const references = narrowed(text).matchAll(/\b((?:PAGE|NOTE)?REF) +(\w+)/g);
  return new Set(references.filter(([, , name = ""]) => !names.includes(name)).map(([, kind = ""]) => kind));
}

/** A copy in which the fields that LibreOffice would show wrongly keep their stored results, if there are any. */
export async function withStoredDocResults(doc: Buffer, editable: boolean): Promise<Buffer | undefined> {
  const { default: cfb } = await import("cfb");
  let container: ReturnType<typeof cfb.read>;
  try {
    container = cfb.read(doc, { type: "buffer" });
  } catch {
    // LibreOffice judges whether the file is damaged.
    return undefined;
  }
  const stream = (name: string): Buffer => Buffer.from(cfb.find(container, `/${name}`)?.content ?? []);
  const text = stream("WordDocument");
  if (text.length < HEADER_BYTES || text.readUInt16LE(2) < FIRST_WORD_97_VERSION) return undefined;
  const flags = text.readUInt16LE(10);
  if (flags & ENCRYPTED) return undefined;
  const tableStream = flags & USES_SECOND_TABLE_STREAM ? "1Table" : "0Table";
  const tables = stream(tableStream);

  let broken: Set<string> | undefined;
  function isMisread(kind: number): boolean {
    const reference = REFERENCE_KINDS[kind];
    if (!reference) return needsStoredResult(KINDS[kind] ?? "", { editable, bookmarks: new Set() });
    broken ??= brokenReferences(text, tables);
    return broken.has(reference);
  }

  let changed = false;
  for (const location of FIELD_TABLES) {
    const start = text.readUInt32LE(location);
    const length = text.readUInt32LE(location + 4);
    // A table holds a position of four bytes for each mark and one more, and then two bytes for each mark.
    const marks = (length - 4) / 6;
    if (!Number.isInteger(marks) || start + length > tables.length) continue;
    for (let at = start + 4 * (marks + 1); at < start + length; at += 2) {
      if ((tables.readUInt8(at) & 0x1f) !== FIELD_BEGIN || !isMisread(tables.readUInt8(at + 1))) continue;
      tables[at + 1] = QUOTE;
      changed = true;
    }
  }
  const entry = cfb.find(container, `/${tableStream}`);
  if (!changed || !entry) return undefined;
  entry.content = tables;
  return cfb.write(container, { type: "buffer" });
}
